#pragma once

#include "views/ranges/range_dialog.h"
#include "views/state/section_state.h"

#include <QWidget>

class QCheckBox;

class QSplitter;
class QStackedWidget;
class QTabBar;
class QToolButton;

namespace capview {

class ChartsView;
class ElidedLabel;
class FlameView;
class Legend;
class ListView;
class Settings;
class TreeView;

/// The windows of one section: the tree and its alternatives above, the list and the callers below.
class SectionPane : public QWidget {
    Q_OBJECT
public:
    enum class Tab { Tree, Flame, BottomUp, Outline, Charts };
    using Window = RangeDialog::Window;

    SectionPane(Recipe recipe, Settings& settings, QWidget* parent = nullptr);
    ~SectionPane() override;

    SectionState& state() { return state_; }
    TreeView& tree() { return *tree_; }
    FlameView& flame() { return *flame_; }
    ChartsView& charts() { return *charts_; }
    ListView& list() { return *list_; }
    QSplitter& rows() { return *rows_; }
    QSplitter& lowerColumns() { return *lowerColumns_; }

    Tab tab() const;
    void setTab(Tab tab);
    /// The tree, brought to the front.
    TreeView& shownTree();
    /// Zooms the flame graph if it is in front, else the tree. A factor of 0 fits it to the window.
    void zoomBy(double factor);
    /// Marks this as the one of two panes that the menus act on.
    void setMarked(bool marked);
    /// Makes do with half the window.
    void setBesideAnother(bool isBeside);

    void goTo(const Finding& finding);
    void editRanges(Window window);
    void chooseFont(Window window);
    /// The selected rows if a list has the focus, else the selected function's whole name.
    void copy();

signals:
    /// Anything that the menus show may have changed.
    void changed();
    void scopeChosen(const capview::Scope& scope);
    void menuRequested(QPoint globalPoint);

private:
    QWidget* makeHeader();
    QWidget* makeFooter();
    void offerMenuOn(QWidget* view);
    void showTitle();
    void showLook();

    Settings& settings_;
    SectionState state_;
    QTabBar* tabs_;
    QStackedWidget* views_;
    TreeView* tree_;
    FlameView* flame_;
    ChartsView* charts_;
    ListView* list_;
    QWidget* callers_;
    QSplitter *rows_, *lowerColumns_;
    ElidedLabel *title_, *estimate_;
    Legend* legend_;
    QCheckBox* prune_;
    QWidget* treeButtons_ = nullptr;
    QToolButton *zoom_ = nullptr, *fit_ = nullptr;
};

} // namespace capview
