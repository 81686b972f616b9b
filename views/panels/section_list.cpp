#include "views/panels/section_list.h"

#include "model/query/narrowing.h"
#include "model/text/units.h"
#include "views/common/colour_scale.h"
#include "views/common/fold_mark.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/time/lanes.h"

#include <QMouseEvent>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace capview {
namespace {

using Kind = ScopeRow::Kind;

constexpr int kInset = 10, kIndent = 12;

Cost sumOf(std::span<const Cost> totals, std::span<const std::size_t> sections) {
    Cost sum = 0;
    for (const std::size_t section : sections)
        addTo(sum, totals[section]);
    return sum;
}

} // namespace

/// Works out what it says when asked, since figures change with every step of a drag.
class SectionList::Item : public QListWidgetItem {
public:
    Item(const SectionList& list, std::size_t row)
        : QListWidgetItem(toQString(list.rows_[row].label)), index(row), list_(list) {
        if (about().kind == Kind::Heading)
            setFlags(Qt::NoItemFlags);
    }

    const ScopeRow& about() const { return list_.rows_[index]; }
    Cost cost() const {
        return about().kind == Kind::Dump ? list_.dumpTotals_[about().dump] : sumOf(list_.totals_, about().sections);
    }
    Cost whole() const {
        return about().isProcess || about().kind == Kind::Whole ? list_.wholeTotal_ : list_.dumpTotals_[about().dump];
    }

    QVariant data(int role) const override {
        const Profile& profile = *list_.query_.profile;
        if (role == Qt::AccessibleDescriptionRole && about().kind != Kind::Heading)
            return toQString(formatCost(cost(), profile.metrics[list_.query_.metric]) +
                             (cost() == whole() ? "" : " · " + formatShare(shareOf(cost(), whole()))));
        if (role != Qt::ToolTipRole)
            return QListWidgetItem::data(role);
        const bool isOneProcess = about().kind != Kind::Whole && (about().kind != Kind::Group || !about().isProcess);
        return "<qt>" +
               wrappableName(about().kind == Kind::Section ? profile.sections[about().sections[0]].name
                                                           : about().label) +
               (isOneProcess ? processText(profile, profile.dumps[about().dump]) : "") + "</qt>";
    }

    /// `from make`, for a process or a group of them.
    const std::string& parentNote() const {
        if (!parentNote_) {
            const Profile& profile = *list_.query_.profile;
            const bool isProcess = about().depth == 0 && (about().isProcess || about().kind == Kind::Heading);
            const std::string_view parent = isProcess ? parentProgramOf(profile, profile.dumps[about().dump]) : "";
            parentNote_ = parent.empty() ? "" : "from " + std::string(parent);
        }
        return *parentNote_;
    }

    /// For each pixel, how much of the row's threads was running, from 0 to 1 for its busy times.
    const std::vector<float>& activity(int width) const {
        if (std::ssize(activity_) != width || source_.lock() != list_.running_) {
            source_ = list_.running_;
            activity_ = list_.running_->shares({*list_.extent_, width}, about().sections);
            const float most = usualPeak(activity_);
            for (float& share : activity_)
                share = std::min(1.F, share / most);
        }
        return activity_;
    }

    const std::size_t index;

private:
    const SectionList& list_;
    mutable std::optional<std::string> parentNote_;
    mutable std::vector<float> activity_;
    mutable std::weak_ptr<const Coverage> source_;
};

class SectionList::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(SectionList* list) : QStyledItemDelegate(list), list_(*list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() + 15};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto& item = *static_cast<const Item*>(list_.item(index.row()));
        const QPalette& palette = option.palette;
        const QColor quiet = palette.placeholderText().color();
        const std::string& label = item.about().label;
        QRectF line = option.rect.adjusted(kInset, 2, -kInset, list_.extent_ ? -11 : -8);
        painter->setPen(quiet);
        if (item.about().kind == Kind::Heading) {
            const Lettering& lettering = Lettering::of(bolder(option.font));
            const std::string text = label + (item.parentNote().empty() ? "" : ", " + item.parentNote());
            return lettering.draw(*painter, line.translated(0, 6), Qt::AlignLeft, lettering.elided(text, line.width()));
        }
        if (option.state & QStyle::State_Selected) {
            const double strength = option.state & QStyle::State_HasFocus ? 0.22 : 0.13;
            painter->fillRect(option.rect, mixed(palette.window().color(), palette.highlight().color(), strength));
            painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), palette.highlight());
        }
        paintBar(*painter, item,
                 QRectF(QPointF(line.left(), line.bottom() + 1), QPointF(line.right(), option.rect.bottom() - 3)),
                 palette);
        line.setLeft(line.left() + kIndent * item.about().depth);
        if (list_.holdsRows(item.index)) {
            paintFoldMark(*painter, {line.left() + 3, line.center().y()}, list_.isOpen(item.index));
            line.setLeft(line.left() + kIndent);
        }

        const Lettering& lettering = Lettering::of(option.font);
        // The share gives way to the name and to the parent.
        const QString both = item.data(Qt::AccessibleDescriptionRole).toString();
        const std::string& note = item.parentNote();
        const double needed = lettering.width(label) + (note.empty() ? 0 : lettering.width(note) + 6) + 8;
        const bool fits = needed + lettering.width(both.toStdString()) <= line.width();
        const std::string figures = (fits ? both : both.section(" · ", 0, 0)).toStdString();
        lettering.draw(*painter, line, Qt::AlignRight, figures);
        const double room = line.width() - lettering.width(figures) - 6;
        if (needed - 2 <= room + 6)
            lettering.draw(*painter, line.adjusted(lettering.width(label) + 6, 0, 0, 0), Qt::AlignLeft, note);
        painter->setPen(palette.text().color());
        // Threads of one process differ at the end of their names.
        lettering.draw(*painter, line, Qt::AlignLeft,
                       fits ? label
                            : option.fontMetrics.elidedText(toQString(label), Qt::ElideMiddle, static_cast<int>(room))
                                  .toStdString());
    }

private:
    /// How busy it was over the run or, without times, its share.
    void paintBar(QPainter& painter, const Item& item, QRectF bar, const QPalette& palette) const {
        const auto shade = [&](double strength) {
            return mixed(palette.window().color(), palette.placeholderText().color(), strength);
        };
        const QColor ink = shade(0.8);
        painter.fillRect(bar, shade(list_.extent_ ? 0.08 : 0.2));
        if (!list_.extent_) {
            bar.setWidth(bar.width() * std::clamp(shareOf(item.cost(), item.whole()).value_or(0) / 100, 0.0, 1.0));
            painter.fillRect(bar, ink);
        } else if (list_.running_ && bar.width() >= 1) {
            const QRect rect = bar.toRect();
            for (int x = rect.left(); const float share : item.activity(rect.width())) {
                const int height = share > 0 ? std::max(1, qRound(share * static_cast<float>(rect.height()))) : 0;
                painter.fillRect(x++, rect.bottom() + 1 - height, 1, height, ink);
            }
        }
    }

    const SectionList& list_;
};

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
    return {fontMetrics().height() * 14, std::min(count(), kMostRows) * (fontMetrics().height() + 15) + 2};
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
    if (holdsRows(row) && event->position().x() < kInset + kIndent * (rows_[row].depth + 1))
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
