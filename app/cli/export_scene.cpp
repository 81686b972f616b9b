#include "app/cli/export_scene.h"

#include "app/cli/sides.h"
#include "model/query/lookup.h"
#include "model/query/narrowing.h"
#include "views/export/title.h"

#include <QFileInfo>

namespace capview::cli {

Shown shownOf(const QCommandLineParser& parser, const SharedProfile& profile, const SliceOptions& options) {
    if (!parser.isSet("against")) {
        Query query = options.queryOf(profile, wholeScope(*profile), profile->defaultMetric);
        const Answer unchanged(query);
        const SharedSlice& whole = unchanged.slice();
        query.transforms = options.transformsAmong(profile->functions, functionsOf(*whole));
        for (const std::string& caveat : filterCaveats(*whole))
            tell(caveat);
        return {{.slice = Answer(query, &unchanged).slice(),
                 .scale = std::make_shared<ColourScale>(presets().front().ranges)},
                titleOf(query)};
    }
    const QString old = parser.value("against");
    const Source oldSource{.path = old, .unit = parser.value("unit").toStdString()};
    const auto [before, after] = sidesOf(load({&oldSource, 1}), options, profile, options);
    std::vector<Transform> transforms;
    if (options.hasTransforms()) {
        const Comparison lists = compareLists(*before, *after);
        transforms = options.transformsAmong(lists.after->names(), functionsOf(lists));
    }
    const auto comparison = std::make_shared<Comparison>(compare(before, after, transforms));
    if (options.hasSharesOfFocus(transforms))
        comparison->takeSharesOfFocus();
    return {{.slice = comparison->after,
             .comparison = comparison,
             .scale = std::make_shared<ColourScale>(ColourScale::ofChange())},
            titleOf({.scope = after->scope(), .transforms = transforms, .filter = after->filter()}) + " · against " +
                QFileInfo(old).fileName()};
}

} // namespace capview::cli
