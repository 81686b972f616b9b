#pragma once

#include "model/query/scope.h"

#include <QListWidget>

namespace capview {

/// A file's dumps and threads, each with its share of its dump's cost, and the merged sections.
class SectionList : public QListWidget {
    Q_OBJECT
public:
    explicit SectionList(QWidget* parent = nullptr);

    void setProfile(const SharedProfile& profile, std::size_t metric);
    void setCurrentScope(const Scope& scope);
    /// None for a dump's heading.
    std::optional<Scope> scopeOf(const QListWidgetItem* item) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {0, sizeHint().height() / std::max(1, count())}; }

signals:
    void scopeChosen(const capview::Scope& scope);

protected:
    void mousePressEvent(QMouseEvent* event) override;

private:
    enum class Kind { Heading, Whole, Dump, Section };
    void addRow(Kind kind, std::size_t index, const std::string& label, Cost cost, Cost whole);
    void addDump(std::size_t dump, std::span<const std::size_t> sections);

    SharedProfile profile_;
    std::size_t metric_ = 0;
};

} // namespace capview
