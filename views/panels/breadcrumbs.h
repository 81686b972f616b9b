#pragma once

#include "views/state/section_state.h"

#include <QScrollArea>

class QHBoxLayout;

namespace capview {

/// The comparison, the filter and the transforms that are in force, each removable. It hides while there are none.
class Breadcrumbs : public QScrollArea {
    Q_OBJECT
public:
    explicit Breadcrumbs(SectionState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void addCrumb(QHBoxLayout& row, const QString& text, const QString& icon, const QString& tooltip,
                  std::function<void(Recipe&)> edit);
    void addButton(QHBoxLayout& row, const QString& text, const QString& icon, const QString& tooltip,
                   std::function<void()> act);
    void addFilter(QHBoxLayout& row, const Recipe& recipe);

    SectionState& state_;
};

} // namespace capview
