#include "views/list/list_view.h"

#include "model/analysis/modules.h"
#include "model/tables/item_data.h"
#include "model/text/units.h"
#include "views/common/legend.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/list/metrics_menu.h"

#include <QCheckBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QScopedValueRollback>
#include <QToolButton>

#include <set>

namespace capview {
namespace {

/// The keys of the columns that show only when they are asked for, or sorted by.
const std::set<std::string> kHiddenAtFirst{
    "self_per_call", "self_per_call_percent", "total_per_call_percent", "first", "shortest", "p50"};

/// By `Grouping`.
constexpr const char* kGroups[] = {"module", "file", "class"};

} // namespace

ListView::ListView(SectionState& state, QWidget* parent)
    : QWidget(parent), state_(state), table_(new TableView(state, "Function list")),
      filter_(findField("filter", "Filter", "Filter the list")), count_(new ElidedLabel), caveat_(new ElidedLabel),
      byModule_(new QCheckBox("By module")), legend_(new Legend) {
    filter_->setMaximumWidth(fontMetrics().height() * 8);
    filter_->setMinimumWidth(fontMetrics().height() * 5);
    count_->setForegroundRole(QPalette::PlaceholderText);
    legend_->setToolTip("Rows are coloured by their self cost, as a share in percent. Click to set the ranges.");
    // The count takes only the room that is left over.
    count_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    byModule_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    caveat_->setContentsMargins(8, 0, 8, 2);
    auto* columns = new QToolButton;
    columns->setText("Columns");
    columns->setAutoRaise(true);
    columns->setPopupMode(QToolButton::InstantPopup);
    columns->setMenu(addMetricsMenu(*table_->horizontalHeader(), state, [this](QMenu& menu) { offerColumns(menu); }));
    stack(this, {strip({filter_, byModule_, columns, count_, legend_}), caveat_, table_}, 2);
    caveat_->hide();
    setFocusProxy(table_);

    connect(&state, &SectionState::snapshotChanged, this, &ListView::showSnapshot);
    connect(&state, &SectionState::selectionChanged, this, &ListView::showSelection);
    connect(&state, &SectionState::lookChanged, this, [this] { legend_->setScale(state_.listScale()); });
    connect(legend_, &Legend::clicked, this, &ListView::rangesRequested);
    connect(byModule_, &QCheckBox::clicked, this,
            [this](bool on) { groupBy(on ? std::optional(Grouping::Module) : std::nullopt); });
    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        table_->rows().setFilter(text);
        showSelection();
        showCount();
    });
    connect(&table_->rows(), &TableModel::arrangedLate, this, [this] {
        showSelection();
        table_->scrollToTop();
        showCount();
    });
    connect(table_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &ListView::followHeading);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ListView::selectCurrentRow);
    connect(table_, &QTableView::pressed, this, &ListView::selectCurrentRow);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &ListView::selectCurrentRow);
    connect(&state, &SectionState::aboutToHide, this, [this] {
        state_.memory<Memory>() = {filter_->text(), table_->rows().sortKey(), table_->rows().sortOrder(),
                                   includesChildren_, table_->rowAt(0)};
    });
    if (state.snapshot()) {
        showSnapshot();
        recall(state.memory<Memory>());
    }
}

void ListView::recall(const Memory& memory) {
    filter_->setText(memory.filter);
    if (const int column = table_->rows().table().indexOf(memory.sortKey); column >= 0)
        table_->sortByColumn(column, memory.sortOrder);
    includesChildren_ = memory.includesChildren;
    table_->scrollTo(table_->rows().index(memory.topRow, 0), QAbstractItemView::PositionAtTop);
}

void ListView::selectCurrentRow() {
    const QModelIndex current = table_->currentIndex();
    if (isSelecting_ || !table_->selectionModel()->isSelected(current))
        return;
    const QScopedValueRollback selecting(isSelecting_, true);
    state_.selectFunction(current.data(FunctionRole).toUInt(),
                          QGuiApplication::mouseButtons() ? SectionState::Step::Jump : SectionState::Step::Browse);
}

void ListView::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void ListView::keyPressEvent(QKeyEvent* event) {
    const int key = filter_->hasFocus() ? event->key() : 0;
    if (key == Qt::Key_Escape)
        filter_->clear();
    else if (key != Qt::Key_Return && key != Qt::Key_Enter && key != Qt::Key_Down)
        return QWidget::keyPressEvent(event);
    else if (!table_->selectionModel()->hasSelection())
        table_->selectRow(0);
    table_->setFocus();
}

void ListView::showSnapshot() {
    const Snapshot& snapshot = *state_.snapshot();
    const bool isGrouped = snapshot.recipe.grouping && !snapshot.comparison;
    table_->delegate().setRowsAreFunctions(!isGrouped);
    table_->setTable(snapshot.listing);
    hideColumns();
    byModule_->setChecked(isGrouped);
    byModule_->setText(QString("By ") + kGroups[static_cast<int>(snapshot.recipe.grouping.value_or(Grouping::Module))]);
    byModule_->setVisible(isGrouped || (!snapshot.comparison && hasModules(snapshot.recipe.profile->functions)));
    legend_->setScale(state_.listScale());
    legend_->setEnabled(!snapshot.comparison);
    caveat_->setText(snapshot.slice->isListEstimated() ? "Estimated from the call graph"
                                                       : toQString(snapshot.slice->totalsCaveat()));
    caveat_->setForegroundRole(snapshot.slice->isListEstimated() ? QPalette::BrightText : QPalette::PlaceholderText);
    caveat_->setVisible(!caveat_->text().isEmpty());
    showSelection();
    if (snapshot.isNewSubject)
        table_->scrollToTop();
    showCount();
}

void ListView::groupBy(std::optional<Grouping> grouping) {
    state_.change([&](Recipe& recipe) { recipe.grouping = grouping; });
}

void ListView::offerColumns(QMenu& menu) {
    if (!state_.recipe().baseline) {
        QMenu* groups = menu.addMenu("Group By");
        for (const auto& [text, grouping] :
             {std::pair{"Module", Grouping::Module}, {"Source File", Grouping::File}, {"Class", Grouping::Class}}) {
            QAction* action = groups->addAction(text, this, [this, grouping = grouping](bool on) {
                groupBy(on ? std::optional(grouping) : std::nullopt);
            });
            action->setCheckable(true);
            action->setChecked(state_.recipe().grouping == grouping);
        }
        menu.addSeparator();
    }
    const std::vector<Column>& columns = table_->rows().table().columns;
    for (int index = 1; index < std::ssize(columns); ++index) {
        // Further metrics have entries of their own.
        if (columns[index].key.find(':') != std::string::npos)
            continue;
        QAction* action = menu.addAction(menuText(toQString(columns[index].heading)));
        action->setCheckable(true);
        action->setChecked(!table_->isColumnHidden(index));
        action->setEnabled(index != table_->rows().sortColumn());
        connect(action, &QAction::triggered, this, [this, key = columns[index].key](bool isShown) {
            state_.memory<ColumnChoices>().isShown[key] = isShown;
            hideColumns();
        });
    }
}

void ListView::hideColumns() {
    const std::vector<Column>& columns = table_->rows().table().columns;
    const auto& choices = state_.memory<ColumnChoices>().isShown;
    std::vector<bool> isHidden;
    for (const Column& column : columns) {
        const auto choice = choices.find(column.key);
        isHidden.push_back(column.key != table_->rows().sortKey() &&
                           (choice == choices.end() ? kHiddenAtFirst.contains(column.key) : !choice->second));
    }
    table_->setHiddenColumns(isHidden);
}

void ListView::showCount() {
    const std::size_t all = table_->rows().table().rows;
    const auto shown = static_cast<std::size_t>(table_->rows().rowCount());

    const std::string text =
        (shown == all || table_->rows().isArranging() ? "" : formatCount(static_cast<Count>(shown)) + " of ") +
        counted(static_cast<Count>(all), !byModule_->isChecked()                                  ? "function"
                                         : state_.snapshot()->recipe.grouping == Grouping::Module ? "module"
                                                                                                  : "group");
    count_->setText(toQString(text));
    table_->setEmptyText(all ? "No name holds this text. Clear the filter to see all."
                             : "There are no functions here. Choose another thread, or open another file.");
}

void ListView::showSelection() {
    if (isSelecting_)
        return;
    const QScopedValueRollback selecting(isSelecting_, true);
    const int row = table_->rows().rowOf(state_.selection().function);
    if (row < 0) {
        table_->selectionModel()->clear();
        return;
    }

    table_->selectionModel()->setCurrentIndex(table_->rows().index(row, 0),
                                              QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    table_->scrollTo(table_->currentIndex());
}

int ListView::columnFor(Sort sort) const {
    const Table& table = table_->rows().table();
    const std::string cost = includesChildren_ && table.indexOf("total") >= 0 ? "total" : "self";
    return table.indexOf(std::array<std::string, 4>{cost, "name", "calls", cost + "_per_call"}[static_cast<int>(sort)]);
}

std::optional<ListView::Sort> ListView::sort() const {
    const QString key = toQString(table_->rows().sortKey()).remove("_percent");
    if (key == "name" || key == "calls")
        return key == "name" ? Sort::Alpha : Sort::Calls;
    if (key == "self" || key == "total")
        return Sort::Time;
    return key.endsWith("_per_call") ? std::optional(Sort::PerCall) : std::nullopt;
}

void ListView::setSort(Sort sort) {
    if (canSort(sort))
        table_->sortByColumn(columnFor(sort), sort == Sort::Alpha ? Qt::AscendingOrder : Qt::DescendingOrder);
}

void ListView::setIncludesChildren(bool includes) {
    includesChildren_ = includes;
    if (const std::optional<Sort> current = sort(); current == Sort::Time || current == Sort::PerCall)
        setSort(*current);
    emit sortChanged();
}

void ListView::followHeading() {
    if (sort() == Sort::Time || sort() == Sort::PerCall)
        includesChildren_ = table_->rows().sortKey().starts_with("total");
    hideColumns();
    // Whoever sorts wants to see what comes first, not where the selection went.
    showSelection();
    table_->scrollToTop();
    emit sortChanged();
}

} // namespace capview
