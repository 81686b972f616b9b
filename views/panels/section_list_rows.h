#pragma once

#include "views/panels/section_list.h"

#include <QStyledItemDelegate>

namespace capview {

// What the rows of a `SectionList` say, and how they look.

Cost sumOf(std::span<const Cost> totals, std::span<const std::size_t> sections);

/// Works out what it says when asked, since figures change with every step of a drag.
class SectionList::Item : public QListWidgetItem {
public:
    Item(const SectionList& list, std::size_t row);

    const ScopeRow& about() const { return list_.rows_[index]; }
    Cost cost() const;
    Cost whole() const;

    QVariant data(int role) const override;

    /// `from make`, for a process or a group of them.
    const std::string& parentNote() const;

    /// For each pixel, how much of the row's threads was running, from 0 to 1 for its busy times.
    const std::vector<float>& activity(int width) const;

    const std::size_t index;

private:
    const SectionList& list_;
    mutable std::optional<std::string> parentNote_;
    mutable std::vector<float> activity_;
    mutable int activityWidth_ = 0;
    mutable LatestJob job_; ///< For a row of many threads.
    mutable std::weak_ptr<const Coverage> source_;
};

class SectionList::Delegate : public QStyledItemDelegate {
public:
    static constexpr int kInset = 10, kIndent = 12;
    static int rowHeight(const QFontMetrics& metrics) { return metrics.height() + 15; }

    explicit Delegate(SectionList* list) : QStyledItemDelegate(list), list_(*list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, rowHeight(option.fontMetrics)};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    /// How busy it was over the run or, without times, its share.
    void paintBar(QPainter& painter, const Item& item, QRectF bar, const QPalette& palette) const;

    const SectionList& list_;
};

} // namespace capview
