#pragma once

#include "views/state/section_state.h"

#include <QWidget>

class QTabWidget;

namespace capview {

class DetailsPanel;
class FindingsPanel;
class SectionList;

/// A profile's sections, over the findings and the details of the one in front.
class Sidebar : public QWidget {
    Q_OBJECT
public:
    explicit Sidebar(const QString& heading);

    /// `state` must stay alive until another is presented.
    void present(const SectionState& state);
    void updateDetails();
    void focusDetails();
    /// Chooses the next or the previous section.
    void stepSection(int direction);

signals:
    void scopeChosen(const capview::Scope& scope);
    void scopeChosenBeside(const capview::Scope& scope);
    void scopeChosenToCompare(const capview::Scope& scope);
    /// With its section, if that is not the one in front.
    void findingChosen(const capview::Finding& finding, std::optional<std::size_t> section);

private:
    void offerSectionMenu(QPoint point);

    const SectionState* state_ = nullptr;
    SectionList* sections_;
    FindingsPanel* findings_;
    DetailsPanel* details_;
    QTabWidget* tabs_;
};

} // namespace capview
