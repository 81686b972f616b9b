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

class ElidedLabel;
class Legend;
class ListView;
class Settings;
class TreeView;
struct ViewKind;

/// The windows of one section: the tree and its alternatives above, the list and the callers below.
class SectionPane : public QWidget {
    Q_OBJECT
public:
    using Window = RangeDialog::Window;

    /// The state must outlive it.
    SectionPane(SectionState& state, Settings& settings, QWidget* parent = nullptr);

    SectionState& state() { return state_; }
    TreeView& tree() { return *tree_; }
    ListView& list() { return *list_; }
    QSplitter& rows() { return *rows_; }
    QSplitter& lowerColumns() { return *lowerColumns_; }

    QStringList sourceFolders() const;
    const ViewKind& viewKind() const;
    /// The one in front. Each is made when first shown.
    QWidget& view() const;
    /// Does nothing if the profile cannot fill it.
    void showView(const ViewKind& kind);
    /// The tree, brought to the front.
    TreeView& shownTree();
    /// Zooms the view in front or, if that cannot, the tree. A factor of 0 fits it to the window.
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
    struct Memory {
        int tab = 0;
    };

    void bringToFront(int tab);
    void offerViews();
    QWidget* makeHeader();
    QWidget* makeFooter();
    void offerMenuOn(QWidget* view);
    void showTitle();
    void showLook();

    Settings& settings_;
    SectionState& state_;
    QTabBar* tabs_;
    QStackedWidget* views_;
    std::vector<QWidget*> madeViews_; ///< By tab.
    TreeView* tree_ = nullptr;
    ListView* list_;
    QWidget* callers_;
    QSplitter *rows_, *lowerColumns_;
    ElidedLabel *title_, *estimate_;
    Legend* legend_;
    QCheckBox *prune_, *myCode_, *byModule_;
    QWidget* treeButtons_ = nullptr;
    QToolButton *zoom_ = nullptr, *fit_ = nullptr;
};

} // namespace capview
