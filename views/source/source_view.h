#pragma once

#include "views/source/code_pane.h"
#include "views/state/section_state.h"

class QCheckBox;
class QLabel;
class QLineEdit;
class QToolButton;

namespace capview {

/// What the user says once, for every profile.
struct SourceSettings {
    QStringList folders;
    QString editor;

    bool operator==(const SourceSettings&) const = default;
};

/// The Source tab: the selected function's lines, and its instructions beside them.
class SourceView : public QWidget {
    Q_OBJECT
public:
    explicit SourceView(SectionState& state, QWidget* parent = nullptr);
    ~SourceView() override;

    /// Whether any function has a file, a line or a binary, or a module that a source file may be named after.
    static bool canShow(const Profile& profile);

    void setSettings(const SourceSettings& settings);
    bool isBusy() const { return linesJob_.isRunning() || instructionsJob_.isRunning(); }

signals:
    void settingsChanged(const SourceSettings& settings);

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Memory {
        std::optional<bool> showsInstructions;
    };

    QWidget* makeHeader();
    void addActions();
    void changeSettings(const std::function<void(SourceSettings&)>& edit);
    void refresh();
    void load(CodePane& pane, LatestJob& job, SiteDetail detail);
    void present(CodePane& pane, std::shared_ptr<const ShownCode> shown);
    void showNotices();
    void link(CodePane& from);
    /// Marks what belongs to its current row in the other pane.
    void mark(CodePane& from);
    void enter(CodePane& pane);
    void find(int firstStep);
    void openInEditor();

    SectionState& state_;
    SourceSettings settings_;
    CodePane *lines_, *instructions_, *active_;
    QLabel *title_, *notice_;
    QWidget* noticeBar_ = nullptr;
    QLineEdit* find_;
    QCheckBox* showsInstructions_;
    QToolButton *chooseFolder_, *edit_;
    LatestJob linesJob_, instructionsJob_;

    std::weak_ptr<const Snapshot> snapshot_;
    FunctionId function_ = kNoFunction;
    /// Where the user was in each function, for coming Back and for a change of figures.
    std::map<std::string, CodeRow::Line> places_;
    std::string name_;
    bool isLinking_ = false;
};

} // namespace capview
