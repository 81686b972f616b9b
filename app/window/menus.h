#pragma once

#include <QKeySequence>
#include <QObject>

#include <functional>

class QAction;
class QMenu;

namespace capview {

class MainWindow;
class SectionPane;

/// Every command of the window, in its menus, with when it can be given and whether it is checked.
class Menus : public QObject {
public:
    explicit Menus(MainWindow& window);

    /// Brings every item in step with what is in front.
    void refresh();

    QList<QList<QAction*>> toolBarGroups() const { return {fileTools_, historyTools_}; }
    QList<QAction*> startActions() const { return startActions_; }
    QMenu& contextMenu() { return *context_; }

private:
    using Act = std::function<void()>;
    using Test = std::function<bool()>;
    using PaneAct = std::function<void(SectionPane&)>;
    using PaneTest = std::function<bool(SectionPane&)>;

    QAction* add(QMenu* menu, const QString& text, const QKeySequence& key, Act act, Test canAct = {},
                 Test isChecked = {});
    /// For a command that acts on the pane in front.
    QAction* addForPane(QMenu* menu, const QString& text, const QKeySequence& key, PaneAct act, PaneTest canAct = {},
                        PaneTest isChecked = {});
    QMenu* addSubmenu(QMenu* menu, const QString& text, Test isEnabled);
    /// For the toolbar, which shows the short text beside the icon.
    static QAction* withIcon(QAction* action, const QString& icon, const QString& shortText = {});
    static bool hasBox(SectionPane& pane);

    void addFileMenu(QMenu* menu);
    void addEditMenu(QMenu* menu);
    void addTransforms(QMenu* menu);
    void addViewMenu(QMenu* menu);
    void addTreeOptions(QMenu* menu);
    void addListOptions(QMenu* menu);
    void addProgramOptions(QMenu* menu);
    void addWindowMenu(QMenu* menu);
    void addHelpMenu(QMenu* menu);

    MainWindow& window_;
    QMenu* context_;
    QList<QAction*> fileTools_, historyTools_, startActions_;
    std::vector<Act> refreshers_;
};

} // namespace capview
