#pragma once

#include "views/state/section_state.h"

#include <QListWidget>

namespace capview {

/// What is worth a look in a section, each a click away from its box.
class FindingsPanel : public QListWidget {
    Q_OBJECT
public:
    explicit FindingsPanel(QWidget* parent = nullptr);

    void present(const SectionState& state);

signals:
    /// `section` is set if the finding is in another section than the one shown.
    void chosen(const capview::Finding& finding, std::optional<std::size_t> section);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void add(const Finding& finding, std::optional<std::size_t> section);

    std::vector<std::pair<Finding, std::optional<std::size_t>>> findings_;
    QString emptyText_;
};

} // namespace capview
