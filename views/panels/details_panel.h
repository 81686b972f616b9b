#pragma once

#include "views/state/section_state.h"

#include <QTextBrowser>

namespace capview {

/// What the file says about the selected function and about its run.
class DetailsPanel : public QTextBrowser {
    Q_OBJECT
public:
    explicit DetailsPanel(QWidget* parent = nullptr);

    void present(const SectionState& state);

private:
    QString html(const QString& heading, const Facts& facts) const;
};

} // namespace capview
