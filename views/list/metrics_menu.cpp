#include "views/list/metrics_menu.h"

#include "views/common/text.h"
#include "views/state/section_state.h"

#include <QHeaderView>
#include <QMenu>

namespace capview {
namespace {

void fill(QMenu& menu, SectionState& state) {
    const Recipe& recipe = state.recipe();
    if (recipe.profile->metrics.size() < 2)
        return;
    menu.addSection("Further metrics");
    QMenu* part = &menu;
    for (const Beside& choice : besideChoices(*recipe.profile)) {
        if (choice.outOf && part == &menu)
            part = menu.addMenu("Ratios");
        const std::string meaning = meaningOf(choice, *recipe.profile);
        QAction* action = part->addAction(menuText(toQString(choice.name + (meaning.empty() ? "" : ": " + meaning))));
        const bool isOwn = !choice.outOf && choice.metric == recipe.metric;
        action->setCheckable(true);
        action->setChecked(isOwn || std::ranges::count(recipe.beside, choice.name) > 0);
        action->setEnabled(!isOwn);
        QObject::connect(action, &QAction::triggered, &state, [&state, name = choice.name] {
            state.change([&](Recipe& changed) {
                if (std::erase(changed.beside, name) == 0)
                    changed.beside.push_back(name);
            });
        });
    }
}

} // namespace

QMenu* addMetricsMenu(QHeaderView& header, SectionState& state, const std::function<void(QMenu&)>& addOthers) {
    auto* menu = new QMenu(&header);
    header.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(menu, &QMenu::aboutToShow, &state, [menu, &state, addOthers] {
        qDeleteAll(menu->findChildren<QMenu*>());
        menu->clear();
        if (addOthers)
            addOthers(*menu);
        fill(*menu, state);
    });
    QObject::connect(&header, &QWidget::customContextMenuRequested, menu,
                     [menu, &header](QPoint point) { menu->popup(header.viewport()->mapToGlobal(point)); });
    return menu;
}

} // namespace capview
