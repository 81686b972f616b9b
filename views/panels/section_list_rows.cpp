#include "views/panels/section_list_rows.h"

#include "model/text/units.h"
#include "views/common/colour_scale.h"
#include "views/common/fold_mark.h"
#include "views/common/lettering.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/time/lanes.h"

namespace capview {

using Kind = ScopeRow::Kind;

Cost sumOf(std::span<const Cost> totals, std::span<const std::size_t> sections) {
    Cost sum = 0;
    for (const std::size_t section : sections)
        addTo(sum, totals[section]);
    return sum;
}

SectionList::Item::Item(const SectionList& list, std::size_t row)
    : QListWidgetItem(toQString(list.rows_[row].label)), index(row), list_(list) {
    if (about().kind == Kind::Heading)
        setFlags(Qt::NoItemFlags);
}

Cost SectionList::Item::cost() const {
    return about().kind == Kind::Dump ? list_.dumpTotals_[about().dump] : sumOf(list_.totals_, about().sections);
}

Cost SectionList::Item::whole() const {
    return about().isProcess || about().kind == Kind::Whole ? list_.wholeTotal_ : list_.dumpTotals_[about().dump];
}

QVariant SectionList::Item::data(int role) const {
    const Profile& profile = *list_.query_.profile;
    if (role == Qt::AccessibleDescriptionRole && about().kind != Kind::Heading)
        return toQString(formatCost(cost(), profile.metrics[list_.query_.metric]) +
                         (cost() == whole() ? "" : " · " + formatShare(shareOf(cost(), whole()))));
    if (role != Qt::ToolTipRole)
        return QListWidgetItem::data(role);
    const bool isOneProcess = about().kind != Kind::Whole && (about().kind != Kind::Group || !about().isProcess);
    return "<qt>" +
           wrappableName(about().kind == Kind::Section ? profile.sections[about().sections[0]].name : about().label) +
           (isOneProcess ? processText(profile, profile.dumps[about().dump]) : "") + "</qt>";
}

const std::string& SectionList::Item::parentNote() const {
    if (!parentNote_) {
        const Profile& profile = *list_.query_.profile;
        const bool isProcess = about().depth == 0 && (about().isProcess || about().kind == Kind::Heading);
        const std::string_view parent = isProcess ? parentProgramOf(profile, profile.dumps[about().dump]) : "";
        parentNote_ = parent.empty() ? "" : "from " + std::string(parent);
    }
    return *parentNote_;
}

const std::vector<float>& SectionList::Item::activity(int width) const {
    constexpr std::size_t kMostAtOnce = 100;
    if (width == activityWidth_ && source_.lock() == list_.running_)
        return activity_;
    activityWidth_ = width;
    source_ = list_.running_;
    const auto measure = [running = list_.running_, axis = TimeAxis{*list_.extent_, width},
                          sections = about().sections] {
        std::vector<float> shares = running->shares(axis, sections);
        const float most = usualPeak(shares);
        for (float& share : shares)
            share = std::min(1.F, share / most);
        return shares;
    };
    if (about().sections.size() <= kMostAtOnce)
        return activity_ = measure();
    activity_.resize(width);
    job_.start(
        [this, measure](Progress&) {
            return [this, shares = measure()] {
                activity_ = shares;
                list_.viewport()->update();
            };
        },
        [](const QString&) {});
    return activity_;
}

void SectionList::Delegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                                  const QModelIndex& index) const {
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
             QRectF(QPointF(line.left(), line.bottom() + 1), QPointF(line.right(), option.rect.bottom() - 3)), palette);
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
    lettering.draw(
        *painter, line, Qt::AlignLeft,
        fits ? label
             : option.fontMetrics.elidedText(toQString(label), Qt::ElideMiddle, static_cast<int>(room)).toStdString());
}

void SectionList::Delegate::paintBar(QPainter& painter, const Item& item, QRectF bar, const QPalette& palette) const {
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

} // namespace capview
