#include "app/window/section_pane.h"

#include "app/window/help_window.h"
#include "app/window/settings.h"
#include "app/window/view_kinds.h"
#include "model/analysis/modules.h"
#include "model/text/units.h"
#include "views/charts/charts_view.h"
#include "views/common/legend.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/flame/flame_view.h"
#include "views/list/list_view.h"
#include "views/panels/breadcrumbs.h"
#include "views/panels/callers_panel.h"
#include "views/source/code_reading.h"
#include "views/source/source_view.h"
#include "views/tree/tree_view.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QFontDialog>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

namespace capview {
namespace {

QString totalText(const Snapshot& snapshot) {
    const Slice& slice = *snapshot.slice;
    std::string total = formatCostWithUnit(slice.total(), slice.metric());
    if (snapshot.comparison)
        total = formatCost(snapshot.comparison->before->total(), slice.metric()) + " → " + total;
    return toQString(total + (snapshot.recipe.scope.isMerged() ? " summed over " + slice.profile().sectionKind : ""));
}

} // namespace

SectionPane::SectionPane(SectionState& state, Settings& settings, QWidget* parent)
    : QWidget(parent), settings_(settings), state_(state), tabs_(new QTabBar), views_(new QStackedWidget),
      madeViews_(viewKinds().size()), list_(new ListView(state_)), callers_(new CallersPanel(state_)),
      rows_(new QSplitter(Qt::Vertical)), lowerColumns_(new QSplitter), title_(new ElidedLabel),
      estimate_(new ElidedLabel), legend_(new Legend), prune_(new QCheckBox("Prune")),
      myCode_(new QCheckBox("Only my code")), byModule_(new QCheckBox("Colour by module")) {
    for (const ViewKind& kind : viewKinds())
        tabs_->addTab(kind.title());
    bringToFront(0);
    tree_ = static_cast<TreeView*>(&view());
    offerMenuOn(&list_->table());
    new ReadAhead(state_, *tabs_, [this] { return sourceFolders(); });

    auto* upper = new QWidget;
    stack(upper, {makeHeader(), new Breadcrumbs(state_), rule(), views_, rule(), makeFooter()}, 3);
    lowerColumns_->addWidget(list_);
    lowerColumns_->addWidget(callers_);
    lowerColumns_->setSizes({7250, 2750});
    rows_->addWidget(upper);
    rows_->addWidget(lowerColumns_);
    rows_->setSizes({6300, 3700});
    for (QSplitter* splitter : {rows_, lowerColumns_})
        splitter->setChildrenCollapsible(false);
    stack(this, {rows_}, 0);

    connect(tabs_, &QTabBar::currentChanged, this, &SectionPane::bringToFront);
    connect(tabs_, &QTabBar::currentChanged, this, &SectionPane::showLook);
    connect(&state_, &SectionState::aboutToHide, this, [this] { state_.memory<Memory>().tab = tabs_->currentIndex(); });
    connect(&state_, &SectionState::snapshotChanged, this, &SectionPane::offerViews);
    connect(&state_, &SectionState::busyChanged, this, &SectionPane::showTitle);
    connect(&TreeState::of(state_), &TreeState::slowChanged, this, &SectionPane::showTitle);
    connect(&state_, &SectionState::snapshotChanged, this, &SectionPane::showLook);
    connect(&state_, &SectionState::lookChanged, this, &SectionPane::showLook);
    for (const auto signal :
         {&SectionState::busyChanged, &SectionState::selectionChanged, &SectionState::searchChanged})
        connect(&state_, signal, this, &SectionPane::changed);
    connect(list_, &ListView::sortChanged, this, &SectionPane::changed);
    connect(list_, &ListView::rangesRequested, this, [this] { editRanges(Window::List); });
    connect(tree_, &TreeView::cameraMoved, this, [this] { zoom_->setChecked(tree_->showsSmallBoxes()); });
    tabs_->setCurrentIndex(state_.memory<Memory>().tab);
    offerViews();
    showTitle();
    showLook();
}

void SectionPane::bringToFront(int tab) {
    QWidget*& view = madeViews_[tab];
    if (!view) {
        views_->addWidget(view = viewKinds()[tab].make(state_));
        offerMenuOn(view);
        if (auto* charts = qobject_cast<ChartsView*>(view))
            connect(charts, &ChartsView::scopeChosen, this, &SectionPane::scopeChosen);
        if (auto* source = qobject_cast<SourceView*>(view))
            connect(source, &SourceView::settingsChanged, this, [this](const SourceSettings& chosen) {
                settings_.change([&](Preferences& preferences) {
                    preferences.sourceFolders = chosen.folders;
                    preferences.editor = chosen.editor;
                });
            });
    }
    if (auto* source = qobject_cast<SourceView*>(view))
        source->setSettings({sourceFolders(), settings_.get().editor});
    views_->setCurrentWidget(view);
    setFocusProxy(view);
}

void SectionPane::offerViews() {
    if (!viewKind().fits(*state_.recipe().profile))
        shownTree();
    for (int tab = 0; tab < tabs_->count(); ++tab)
        tabs_->setTabVisible(tab, viewKinds()[tab].fits(*state_.recipe().profile));
}

QWidget* SectionPane::makeHeader() {
    tabs_->setAccessibleName("Views");
    tabs_->setExpanding(false);
    tabs_->setDrawBase(false);
    tabs_->setUsesScrollButtons(false);
    title_->setForegroundRole(QPalette::PlaceholderText);
    QWidget* header = strip({tabs_, nullptr, title_});
    header->layout()->setContentsMargins(4, 0, 10, 0);
    header->layout()->setAlignment(tabs_, Qt::AlignBottom);
    return header;
}

QWidget* SectionPane::makeFooter() {
    prune_->setToolTip("Hide every box whose total is in the bottom range");
    estimate_->setForegroundRole(QPalette::BrightText);
    connect(prune_, &QCheckBox::clicked, this,
            [this](bool on) { state_.changeLook([on](Look& look) { look.prunes = on; }); });
    myCode_->setToolTip("Give the cost of system libraries and the standard library to the function that called them");
    connect(myCode_, &QCheckBox::clicked, this, [this] { state_.switchTransform(Transform::foldSystemCode()); });
    connect(byModule_, &QCheckBox::clicked, this,
            [this](bool on) { state_.changeLook([on](Look& look) { look.coloursFlameByModule = on; }); });
    connect(legend_, &Legend::clicked, this, [this] { editRanges(Window::Tree); });

    const auto button = [this](const QString& icon, const QString& name, auto act) {
        QToolButton* made = iconButton(icon, name);
        made->setFocusPolicy(Qt::NoFocus);
        connect(made, &QToolButton::clicked, tree_, act);
        return made;
    };
    zoom_ = button("zoom", "Zoom: small boxes of colour alone", &TreeView::setSmallBoxes);
    zoom_->setCheckable(true);
    connect(zoom_, &QToolButton::toggled, this, &SectionPane::changed);
    treeButtons_ = strip({button("hot-path", "Expand the hot path", &TreeView::expandHotPath),
                          button("expand", "Expand all", &TreeView::expandAll),
                          button("collapse", "Collapse all", &TreeView::collapseAll), zoom_});
    fit_ = button("fit", "Fit to window", [this] { zoomBy(0); });
    treeButtons_->setMinimumHeight(0);
    treeButtons_->layout()->setContentsMargins({});
    treeButtons_->layout()->setSpacing(0);
    return strip({legend_, prune_, byModule_, myCode_, estimate_, nullptr, treeButtons_, fit_});
}

void SectionPane::offerMenuOn(QWidget* view) {
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, this, [this, view](QPoint point) {
        const auto* area = qobject_cast<QAbstractScrollArea*>(view);
        emit menuRequested((area ? area->viewport() : view)->mapToGlobal(point));
    });
}

void SectionPane::showTitle() {
    const Snapshot* snapshot = state_.snapshot().get();
    const bool isFollowingDrag =
        snapshot && snapshot->recipe.filter.range && snapshot->recipe.filter != state_.recipe().filter;
    const bool isWorking = !snapshot || (!isFollowingDrag && (state_.isBusy() || TreeState::of(state_).isSlow()));
    title_->setParts(toQString(state_.recipe().scope.name), " · " + (isWorking ? "working…" : totalText(*snapshot)));
}

void SectionPane::showLook() {
    const Snapshot* snapshot = state_.snapshot().get();
    const bool isComparing = snapshot && snapshot->comparison;
    const bool offersModules =
        qobject_cast<FlameView*>(&view()) && !isComparing && hasModules(state_.recipe().profile->functions);
    const bool showsModules = offersModules && state_.look().coloursFlameByModule;
    legend_->setScale(showsModules ? state_.flameScale() : state_.treeScale());
    legend_->setEnabled(!isComparing && !showsModules);
    const QString base = snapshot ? toQString(snapshot->slice->baseName()) : "program";
    legend_->setToolTip(showsModules  ? "Colour shows the module, with the costliest first"
                        : isComparing ? "The change in cost, as a share of the " + base + "'s cost before it"
                                      : "Colour shows cost, in percent of the " + base + ". Click to set the ranges.");
    byModule_->setChecked(showsModules);
    byModule_->setVisible(offersModules);
    myCode_->setChecked(state_.hasTransform(Transform::foldSystemCode()));
    myCode_->setVisible(state_.recipe().profile->shape != Shape::Flat);
    prune_->setChecked(state_.look().prunes);
    prune_->setEnabled(state_.look().tree.ranges.size() > 1);
    prune_->setVisible(&view() == tree_);
    treeButtons_->setVisible(&view() == tree_);
    fit_->setVisible(dynamic_cast<Zoomable*>(&view()) != nullptr);
    const bool isEstimated =
        snapshot && (viewKind().showsList ? snapshot->slice->isListEstimated() : snapshot->slice->isTreeEstimated());
    estimate_->setText(isEstimated ? "Estimated from the call graph" : "");
    emit changed();
}

QStringList SectionPane::sourceFolders() const {
    return settings_.get().sourceFolders;
}

const ViewKind& SectionPane::viewKind() const {
    return viewKinds()[tabs_->currentIndex()];
}

QWidget& SectionPane::view() const {
    return *views_->currentWidget();
}

void SectionPane::showView(const ViewKind& kind) {
    if (kind.fits(*state_.recipe().profile))
        tabs_->setCurrentIndex(static_cast<int>(&kind - viewKinds().data()));
}

TreeView& SectionPane::shownTree() {
    showView(viewKinds().front());
    return *tree_;
}

void SectionPane::zoomBy(double factor) {
    auto* inFront = dynamic_cast<Zoomable*>(&view());
    Zoomable& zoomed = inFront ? *inFront : shownTree();
    factor == 0 ? zoomed.fitToWindow() : zoomed.zoomBy(factor);
}

void SectionPane::setMarked(bool marked) {
    title_->setForegroundRole(marked ? QPalette::Link : QPalette::PlaceholderText);
    title_->setFont(marked ? bolder(font()) : font());
}

void SectionPane::setBesideAnother(bool isBeside) {
    callers_->setVisible(!isBeside && state_.recipe().profile->shape != Shape::Flat);
    // The title alone tells two panes apart, so it gets a line of its own.
    auto* header = static_cast<QBoxLayout*>(title_->parentWidget()->layout());
    header->setDirection(isBeside ? QBoxLayout::BottomToTop : QBoxLayout::LeftToRight);
    header->setSpacing(isBeside ? 0 : 6);
    title_->setContentsMargins(isBeside ? QMargins(10, 6, 0, 0) : QMargins());
    tabs_->setUsesScrollButtons(isBeside);
}

void SectionPane::goTo(const Finding& finding) {
    if (!dynamic_cast<Zoomable*>(&view()))
        shownTree();
    if (finding.node == kNoNode)
        return state_.selectFunction(finding.function);
    if (finding.kind == Finding::Kind::CriticalPath || finding.kind == Finding::Kind::WorkingPath)
        tree_->showPathTo(finding.node);
    state_.selectNode(finding.node);
}

void SectionPane::editRanges(Window window) {
    const bool isTree = window == Window::Tree;
    auto* dialog =
        new RangeDialog(window, (isTree ? state_.look().tree : state_.look().list).ranges, state_.look().prunes, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &RangeDialog::helpRequested, this, [dialog] { HelpWindow::showPage(dialog, "ranges.md"); });
    connect(dialog, &QDialog::accepted, this, [this, dialog, isTree] {
        state_.changeLook([&](Look& look) {
            if (isTree || dialog->isForBothWindows())
                look.tree.ranges = dialog->ranges();
            if (!isTree || dialog->isForBothWindows())
                look.list.ranges = dialog->ranges();
            if (isTree)
                look.prunes = dialog->prunes();
        });
        if (dialog->isNewDefault())
            settings_.change([&](Preferences& preferences) { preferences.ranges = dialog->ranges(); });
    });
    dialog->open();
}

void SectionPane::chooseFont(Window window) {
    const auto part = window == Window::Tree ? &Look::tree : &Look::list;
    bool chosen = false;
    const QFont font = QFontDialog::getFont(&chosen, (state_.look().*part).font, this,
                                            window == Window::Tree ? "Font of the Tree" : "Font of the List");
    if (chosen)
        state_.changeLook([&](Look& look) { (look.*part).font = font; });
}

void SectionPane::copy() {
    const Selection& selection = state_.selection();
    const Slice& slice = *state_.snapshot()->slice;
    if (const auto* table = qobject_cast<TableView*>(focusWidget()))
        table->copy();
    else if (const auto* code = qobject_cast<CodePane*>(focusWidget()))
        code->copy();
    else if (selection.function != kNoFunction)
        QApplication::clipboard()->setText(toQString(slice.nameOfFunction(selection.function)));
}

} // namespace capview
