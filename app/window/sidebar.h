#pragma once

#include "views/state/section_state.h"

#include <QWidget>

class QTabWidget;

namespace capview {

class Coverage;
class DetailsPanel;
class FindingsPanel;
class LabelsPanel;
class SectionList;

/// A profile's sections, over the findings, the details and the labels of the one in front.
class Sidebar : public QWidget {
    Q_OBJECT
public:
    explicit Sidebar(const QString& heading);

    /// `state` must stay alive until another is presented.
    void present(const SectionState& state);
    /// When the threads of the presented profile ran; may be null.
    void setRunning(std::shared_ptr<const Coverage> running);
    void updateDetails();
    void focusDetails();
    /// Chooses the next or the previous section.
    void stepSection(int direction);

signals:
    void scopeChosen(const capview::Scope& scope);
    void labelsChosen(const capview::Labels& labels);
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
    LabelsPanel* labels_;
    QTabWidget* tabs_;
};

} // namespace capview
