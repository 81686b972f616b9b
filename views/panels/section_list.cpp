#include "views/panels/section_list.h"

#include "model/query/narrowing.h"
#include "views/panels/section_list_rows.h"

#include <QMouseEvent>
#include <QScrollBar>

namespace capview {
namespace {

using Kind = ScopeRow::Kind;

} // namespace

SectionList::SectionList(QWidget* parent) : QListWidget(parent) {
    setAccessibleName("Dumps and threads");
    setFrameShape(NoFrame);
    setUniformItemSizes(true);
    setSelectionMode(ExtendedSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    setItemDelegate(new Delegate(this));
    viewport()->setBackgroundRole(QPalette::Window);
    connect(this, &QListWidget::itemSelectionChanged, this, &SectionList::chooseSelected);
}

QSize SectionList::sizeHint() const {
    constexpr int kMostRows = 9;
    return {fontMetrics().height() * 14, std::min(count(), kMostRows) * Delegate::rowHeight(fontMetrics()) + 2};
}

QSize SectionList::minimumSizeHint() const {
    return {0, Delegate::rowHeight(fontMetrics())};
}

std::size_t SectionList::rowOf(const QListWidgetItem* item) {
    return static_cast<const Item*>(item)->index;
}

bool SectionList::holdsRows(std::size_t row) const {
    return row + 1 < rows_.size() && rows_[row + 1].depth > rows_[row].depth;
}

std::string SectionList::keyOf(std::size_t row) const {
    return std::to_string(rows_[row].dump) + " " + rows_[row].label.substr(0, rows_[row].label.rfind("×"));
}

void SectionList::setOpen(std::size_t row, bool open) {
    if (open)
        open_.insert(keyOf(row));
    else
        open_.erase(keyOf(row));
    fill();
    const QSignalBlocker blocker(this);
    for (int shown = 0; shown < count(); ++shown)
        if (rowOf(item(shown)) == row)
            setCurrentRow(shown, QItemSelectionModel::NoUpdate);
}

void SectionList::mousePressEvent(QMouseEvent* event) {
    const QListWidgetItem* pressed = itemAt(event->pos());
    // A right click offers things to do with a section beside the one shown, so it must not replace that.
    if (event->button() == Qt::RightButton || !scopeOf(pressed))
        return;
    const std::size_t row = rowOf(pressed);
    if (holdsRows(row) && event->position().x() < Delegate::kInset + Delegate::kIndent * (rows_[row].depth + 1))
        return setOpen(row, !isOpen(row));
    QListWidget::mousePressEvent(event);
}

void SectionList::keyPressEvent(QKeyEvent* event) {
    if (currentItem() && holdsRows(rowOf(currentItem())) &&
        (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right))
        return setOpen(rowOf(currentItem()), event->key() == Qt::Key_Right);
    QListWidget::keyPressEvent(event);
}

void SectionList::present(const Query& query) {
    const Query last = std::exchange(query_, query);
    const Profile& profile = *query.profile;
    if (query.profile != last.profile) {
        rows_ = scopeRows(profile);
        extent_ = extentOf(profile);
        running_.reset();
        setTotals(std::vector<Cost>(profile.sections.size()));
    }
    if (query.profile != last.profile || query.metric != last.metric || query.filter != last.filter) {
        totalsJob_.cancel();
        if (query.filter.isEmpty())
            setTotals(sectionTotals(profile, {}, query.metric));
        else
            totalsJob_.start(
                [this, query](Progress&) {
                    return [this, totals = sectionTotals(*query.profile, query.filter, query.metric)] {
                        setTotals(totals);
                    };
                },
                [](const QString&) {});
    }

    // A group opens if only some of it is chosen, and on first sight if it is small or is the processes that are
    // chosen.
    bool needsFilling = query.profile != last.profile;
    for (std::size_t row = 0; row < rows_.size() && (query.scope != last.scope || !last.profile); ++row) {
        const std::vector<std::size_t>& own = rows_[row].sections;
        const auto chosen = std::ranges::count_if(
            own, [&](std::size_t index) { return std::ranges::binary_search(query.scope.sections, index); });
        constexpr std::size_t kFewRows = 9;
        const bool isWorthSeeing =
            !last.profile && (rows_.size() <= kFewRows || (rows_[row].isProcess && own == query.scope.sections));
        if (holdsRows(row) && (isWorthSeeing || (chosen > 0 && chosen < std::ssize(own))))
            needsFilling |= open_.insert(keyOf(row)).second;
    }
    if (needsFilling)
        fill();
    else if (query.scope != last.scope)
        selectScope();
}

void SectionList::setRunning(std::shared_ptr<const Coverage> running) {
    running_ = std::move(running);
    viewport()->update();
}

void SectionList::setTotals(std::vector<Cost> totals) {
    const Profile& profile = *query_.profile;
    totals_ = std::move(totals);
    dumpTotals_.assign(profile.dumps.size(), 0);
    std::vector<bool> isSummarised(profile.dumps.size());
    for (const Section& section : profile.sections)
        isSummarised[section.dump] = isSummarised[section.dump] || section.isSummary;
    for (std::size_t index = 0; index < totals_.size(); ++index)
        if (const Section& section = profile.sections[index]; section.isSummary == isSummarised[section.dump])
            addTo(dumpTotals_[section.dump], totals_[index]);
    wholeTotal_ = sumOf(totals_, wholeScope(profile).sections);
    viewport()->update();
}

void SectionList::fill() {
    const QSignalBlocker blocker(this);
    const int scrolled = verticalScrollBar()->value();
    clear();
    for (std::size_t row = 0; row < rows_.size();) {
        addItem(new Item(*this, row));
        const int deepestShown = holdsRows(row) && isOpen(row) ? rows_[row].depth + 1 : rows_[row].depth;
        ++row;
        while (row < rows_.size() && rows_[row].depth > deepestShown)
            ++row;
    }
    updateGeometry();
    selectScope();
    doItemsLayout();
    if (scrolled > 0)
        verticalScrollBar()->setValue(scrolled);
}

std::optional<Scope> SectionList::scopeOf(const QListWidgetItem* item) const {
    if (!item || rows_[rowOf(item)].kind == Kind::Heading)
        return std::nullopt;
    return rows_[rowOf(item)].scope(*query_.profile);
}

void SectionList::chooseSelected() {
    const QList<QListWidgetItem*> items = selectedItems();
    std::vector<std::size_t> sections;
    for (const QListWidgetItem* item : items)
        sections.insert(sections.end(), rows_[rowOf(item)].sections.begin(), rows_[rowOf(item)].sections.end());
    if (sections.empty())
        return selectScope();
    // What the user selected stays selected, even if other rows could say the same.
    query_.scope = items.size() == 1 ? *scopeOf(items[0]) : scopeOfSections(*query_.profile, sections);
    emit scopeChosen(Scope(query_.scope));
}

void SectionList::selectScope() {
    const std::vector<std::size_t>& wanted = query_.scope.sections;
    std::set<std::size_t> left(wanted.begin(), wanted.end());
    QItemSelection selection;
    for (int shown = count(); shown-- > 0 && selection.isEmpty();)
        if (!wanted.empty() && rows_[rowOf(item(shown))].sections == wanted && scopeOf(item(shown)) == query_.scope)
            selection.select(model()->index(shown, 0), model()->index(shown, 0));
    // Failing a row for it all, the largest rows that it holds.
    for (int shown = selection.isEmpty() ? 0 : count(); shown < count(); ++shown) {
        const std::vector<std::size_t>& own = rows_[rowOf(item(shown))].sections;
        if (!own.empty() && std::ranges::all_of(own, [&](std::size_t index) { return left.contains(index); })) {
            std::ranges::for_each(own, [&](std::size_t index) { left.erase(index); });
            selection.select(model()->index(shown, 0), model()->index(shown, 0));
        }
    }
    const QSignalBlocker blocker(this);
    if (!selection.isEmpty())
        selectionModel()->setCurrentIndex(selection.first().topLeft(), QItemSelectionModel::NoUpdate);
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void SectionList::step(int direction) {
    for (std::size_t row = currentItem() ? rowOf(currentItem()) + direction : 0; row < rows_.size(); row += direction)
        if (rows_[row].kind != Kind::Heading && rows_[row].scope(*query_.profile) != query_.scope)
            return emit scopeChosen(rows_[row].scope(*query_.profile));
}

} // namespace capview
