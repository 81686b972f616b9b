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

    std::weak_ptr<const Slice> counted_;
    std::optional<Slice> samples_; ///< Behind that slice, kept because its list takes time to make.
};

} // namespace capview
