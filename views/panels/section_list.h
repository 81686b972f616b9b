#pragma once

#include "model/analysis/activity.h"
#include "model/base/latest_job.h"
#include "model/query/query.h"
#include "model/query/scope_rows.h"

#include <QListWidget>

#include <set>

namespace capview {

/// A file's processes and threads, in groups that fold, each with its cost and how busy it was. Any set can be chosen.
class SectionList : public QListWidget {
    Q_OBJECT
public:
    explicit SectionList(QWidget* parent = nullptr);

    /// Selects its scope, and gives the costs under its metric and filter.
    void present(const Query& query);
    /// Of the profile last presented; may be null.
    void setRunning(std::shared_ptr<const Coverage> running);
    /// None for a dump's heading.
    std::optional<Scope> scopeOf(const QListWidgetItem* item) const;
    /// Chooses the next or the previous row, folded or not.
    void step(int direction);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void scopeChosen(const capview::Scope& scope);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Item;
    class Delegate;

    void fill();
    void selectScope();
    void chooseSelected();
    void setTotals(std::vector<Cost> totals);
    bool holdsRows(std::size_t row) const;
    /// Stays the same while a group grows.
    std::string keyOf(std::size_t row) const;
    bool isOpen(std::size_t row) const { return open_.contains(keyOf(row)); }
    void setOpen(std::size_t row, bool open);
    static std::size_t rowOf(const QListWidgetItem* item);

    Query query_;
    std::vector<ScopeRow> rows_;
    std::set<std::string> open_;
    std::vector<Cost> totals_, dumpTotals_;
    Cost wholeTotal_ = 0;
    LatestJob totalsJob_;
    std::shared_ptr<const Coverage> running_;
    std::optional<TimeRange> extent_;
};

} // namespace capview
