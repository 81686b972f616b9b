#include "views/panels/section_list.h"

#include "model/text/units.h"
#include "views/common/colour_scale.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace capview {
namespace {

enum Role { KindRole = Qt::UserRole, IndexRole, CostRole, ShareRole };

class SectionDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() + 15};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const QColor quiet = palette.placeholderText().color();
        const std::string label = index.data().toString().toStdString();
        QRectF line = option.rect.adjusted(10, 2, -10, -8);
        if (!(index.flags() & Qt::ItemIsSelectable)) {
            const Lettering& lettering = Lettering::of(bolder(option.font));
            painter->setPen(quiet);
            lettering.draw(*painter, line.translated(0, 6), Qt::AlignLeft, lettering.elided(label, line.width()));
            return;
        }
        if (option.state & QStyle::State_Selected) {
            const double strength = option.state & QStyle::State_HasFocus ? 0.22 : 0.13;
            painter->fillRect(option.rect, mixed(palette.window().color(), palette.highlight().color(), strength));
            painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())), palette.highlight());
        }
        const Lettering& lettering = Lettering::of(option.font);
        // The bar shows the share too, so that gives way to the name.
        const QString both = index.data(CostRole).toString();
        const bool fits = lettering.width(label) + lettering.width(both.toStdString()) + 8 <= line.width();
        const std::string figures = (fits ? both : both.section(" · ", 0, 0)).toStdString();
        painter->setPen(quiet);
        lettering.draw(*painter, line, Qt::AlignRight, figures);
        painter->setPen(palette.text().color());
        // Threads of one process differ at the end of their names.
        const int room = static_cast<int>(line.width() - lettering.width(figures)) - 6;
        lettering.draw(*painter, line, Qt::AlignLeft,
                       fits ? label
                            : option.fontMetrics.elidedText(toQString(label), Qt::ElideMiddle, room).toStdString());
        QRectF bar(line.left(), line.bottom() + 1, line.width(), 3);
        painter->fillRect(bar, mixed(palette.window().color(), quiet, 0.2));
        bar.setWidth(bar.width() * std::clamp(index.data(ShareRole).toDouble() / 100, 0.0, 1.0));
        painter->fillRect(bar, mixed(palette.window().color(), quiet, 0.8));
    }
};

} // namespace

SectionList::SectionList(QWidget* parent) : QListWidget(parent) {
    setAccessibleName("Dumps and threads");
    setFrameShape(NoFrame);
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    setItemDelegate(new SectionDelegate(this));
    viewport()->setBackgroundRole(QPalette::Window);
    connect(this, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (const std::optional<Scope> scope = scopeOf(item))
            emit scopeChosen(*scope);
    });
}

void SectionList::mousePressEvent(QMouseEvent* event) {
    // A right click offers things to do with a section beside the one shown, so it must not replace that.
    if (event->button() != Qt::RightButton)
        QListWidget::mousePressEvent(event);
}

QSize SectionList::sizeHint() const {
    constexpr int kMostRows = 9;
    return {fontMetrics().height() * 14, std::min(count(), kMostRows) * (fontMetrics().height() + 15) + 2};
}

void SectionList::addRow(Kind kind, std::size_t index, const std::string& label, Cost cost, Cost whole) {
    auto* item = new QListWidgetItem(toQString(label));
    item->setData(KindRole, static_cast<int>(kind));
    item->setData(IndexRole, QVariant::fromValue(index));
    item->setToolTip(plainTooltip(toQString(kind == Kind::Section ? profile_->sections[index].name : label)));
    if (kind == Kind::Heading) {
        item->setFlags(Qt::NoItemFlags);
    } else {
        const Share share = shareOf(cost, whole);
        const std::string figures =
            formatCost(cost, profile_->metrics[metric_]) + (cost == whole ? "" : " · " + formatShare(share));
        item->setData(CostRole, toQString(figures));
        item->setData(Qt::AccessibleDescriptionRole, toQString(figures));
        item->setData(ShareRole, share.value_or(0));
    }
    addItem(item);
}

void SectionList::addDump(std::size_t dump, std::span<const std::size_t> sections) {
    Cost sum = 0;
    std::optional<Cost> summary;
    for (const std::size_t index : sections) {
        const Section& section = profile_->sections[index];
        addTo(section.isSummary ? summary.emplace(summary.value_or(0)) : sum, section.total(metric_));
    }
    const Cost whole = summary.value_or(sum);
    if (const Dump& about = profile_->dumps[dump]; profile_->dumps.size() > 1)
        addRow(Kind::Heading, dump, about.title == about.program ? about.title : about.program + " · " + about.title, 0,
               0);
    if (sections.size() > 1 && !summary)
        addRow(Kind::Dump, dump, "All " + profile_->sectionKind, whole, whole);
    for (const std::size_t index : sections)
        addRow(Kind::Section, index, profile_->sections[index].label, profile_->sections[index].total(metric_), whole);
}

void SectionList::setProfile(const SharedProfile& profile, std::size_t metric) {
    if (profile == profile_ && metric == metric_)
        return;
    const QSignalBlocker blocker(this);
    profile_ = profile;
    metric_ = metric;
    clear();
    if (profile->dumps.size() > 1) {
        const Cost whole = totalOf(*profile, wholeScope(*profile), metric);
        addRow(Kind::Whole, 0, "All dumps", whole, whole);
    }
    std::vector<std::vector<std::size_t>> sectionsOfDump(profile->dumps.size());
    for (std::size_t index = 0; index < profile->sections.size(); ++index)
        sectionsOfDump[profile->sections[index].dump].push_back(index);
    for (std::size_t dump = 0; dump < sectionsOfDump.size(); ++dump)
        addDump(dump, sectionsOfDump[dump]);
    updateGeometry();
}

std::optional<Scope> SectionList::scopeOf(const QListWidgetItem* item) const {
    const auto index = item ? item->data(IndexRole).value<std::size_t>() : 0;
    switch (item ? static_cast<Kind>(item->data(KindRole).toInt()) : Kind::Heading) {
    case Kind::Whole:
        return wholeScope(*profile_);
    case Kind::Dump:
        return dumpScope(*profile_, index);
    case Kind::Section:
        return sectionScope(*profile_, index);
    default:
        return std::nullopt;
    }
}

void SectionList::setCurrentScope(const Scope& scope) {
    if (scopeOf(currentItem()) == scope || scope.sections.empty())
        return;
    const std::size_t first = scope.sections.front(), dump = profile_->sections[first].dump;
    const bool isOneDump = dump == profile_->sections[scope.sections.back()].dump;
    const auto [kind, index] = !scope.isMerged() ? std::pair(Kind::Section, first)
                               : isOneDump       ? std::pair(Kind::Dump, dump)
                                                 : std::pair(Kind::Whole, std::size_t{0});
    const QSignalBlocker blocker(this);
    for (int row = 0; row < count(); ++row)
        if (item(row)->data(KindRole).toInt() == static_cast<int>(kind) &&
            item(row)->data(IndexRole).value<std::size_t>() == index)
            setCurrentRow(row);
}

} // namespace capview
