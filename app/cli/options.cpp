#include "app/cli/options.h"

#include "model/formats/load.h"
#include "model/io/quoting.h"
#include "model/io/scan.h"
#include "model/query/lookup.h"
#include "model/query/scope_rows.h"
#include "model/text/moments.h"

namespace capview::cli {
namespace {

constexpr std::size_t kMostListed = 20;

std::size_t metricNamed(const Profile& profile, const std::string& name) {
    std::string known;
    std::vector<std::size_t> alike;
    for (std::size_t index = 0; index < profile.metrics.size(); ++index) {
        const std::string& metric = profile.metrics[index].name;
        if (metric == name)
            return index;
        // perf adds modifiers to the event that was asked for, as in `cycles:P`.
        if (QByteArray::fromStdString(metric.substr(0, metric.find(':'))).compare(name, Qt::CaseInsensitive) == 0)
            alike.push_back(index);
        known.append(index ? ", " : "").append(metric);
    }
    if (alike.size() == 1)
        return alike.front();
    throw UsageError("there is no metric '" + name + "'. The profile has: " + known);
}

Scope sectionNumbered(const Profile& profile, std::size_t number) {
    if (number <= profile.sections.size())
        return sectionScope(profile, number - 1);
    std::string message = "there is no section " + std::to_string(number) + ". The profile has " +
                          std::to_string(profile.sections.size()) + ":";
    for (std::size_t index = 0; index < std::min(profile.sections.size(), kMostListed); ++index)
        message += "\n  " + std::to_string(index + 1) + "  " + printable(profile.sections[index].name);
    throw UsageError(message + (profile.sections.size() > kMostListed ? "\n  …" : ""));
}

std::string listed(const FunctionTable& names, std::span<const FunctionId> functions) {
    std::string text;
    for (const FunctionId function : functions.first(std::min(functions.size(), kMostListed)))
        text += "\n  " + printable(qualifiedName(names, function));
    return text + (functions.size() > kMostListed ? "\n  …" : "");
}

/// The value of an option that may be given once, or once for each side.
std::optional<QString> valueFor(const QCommandLineParser& parser, const QString& option, qsizetype side,
                                qsizetype sides) {
    const QStringList values = parser.values(option);
    if (values.size() > sides)
        throw UsageError("--" + option + " is given too often");
    return values.isEmpty() ? std::nullopt : std::optional(values.value(side, values.front()));
}

Filter filterOf(const QCommandLineParser& parser, qsizetype side, qsizetype sides) {
    Filter filter;
    for (const QString& label : parser.values("label")) {
        if (!label.contains('='))
            refuse("label", label, "KEY=VALUE");
        filter.labels.emplace_back(label.section('=', 0, 0).toStdString(), label.section('=', 1).toStdString());
    }
    for (const auto& [option, edge] : {std::pair{"from", &TimeRange::start}, {"to", &TimeRange::end}}) {
        if (const std::optional<QString> text = valueFor(parser, option, side, sides)) {
            const std::optional<Time> moment = parseMoment(text->toStdString());
            if (!moment)
                refuse(option, *text, "a time such as 1.5s or 200ms");
            filter.range = filter.range.value_or(TimeRange{0, kForever});
            (*filter.range).*edge = *moment;
        }
    }
    if (filter.range && filter.range->end <= filter.range->start)
        throw UsageError("--to must be later than --from");
    return filter;
}

void checkStart(const Filter& filter, const Profile& profile) {
    const std::optional<TimeRange> extent = filter.range ? extentOf(profile) : std::nullopt;
    if (const Time length = extent ? extent->end - extent->start : 0; extent && filter.range->start >= length)
        throw Error("--from is past the end. The profile has times from " + formatRange({0, length}));
}

} // namespace

FunctionId theFunctionNamed(const FunctionTable& names, std::span<const FunctionId> functions,
                            const std::string& name) {
    std::vector<FunctionId> found = functionsNamed(names, functions, name);
    if (found.empty()) {
        std::ranges::copy_if(functions, std::back_inserter(found),
                             [&](FunctionId id) { return contains(names.name(id), name); });
        throw UsageError("there is no function '" + name + "'" +
                         (found.empty() ? "" : ". These have it in their names:" + listed(names, found)));
    }
    if (found.size() > 1)
        throw UsageError(std::to_string(found.size()) + " functions fit '" + name +
                         "'. Name one of them:" + listed(names, found));
    return found.front();
}

void addSliceOptions(QCommandLineParser& parser) {
    parser.addOptions({{"section", "Only this thread or processor, counted from 1.", "N"},
                       {"thread", "Only the threads of this name, which may hold * and ?. May be repeated.", "PATTERN"},
                       {"label", "Only the samples with this label. May be repeated.", "KEY=VALUE"},
                       {"from", "Only from this time after the profile's first event, such as 1.5s or 200ms.", "TIME"},
                       {"to", "Only until this time.", "TIME"},
                       {"metric", "What to measure, if the profile has several metrics.", "NAME"},
                       {"focus", "Only the calls of this function. May be repeated, and mixed with --hide.", "NAME"},
                       {"hide", "Give this function's cost and callees to its callers.", "NAME"},
                       {"my-code", "Hide the system's libraries and the standard library in that way."},
                       {"fold-inlined", "Hide inlined functions in that way."},
                       {"program-shares", "After --focus, keep shares of the whole program."},
                       {"unit", "What the counts of folded stacks or stack counts are, such as us or bytes.", "UNIT"},
                       {"contexts", "Keep callgrind's caller contexts apart, as f'g'h."}});
}

SliceOptions::SliceOptions(const QCommandLineParser& parser, qsizetype side, qsizetype sides)
    : filter_(filterOf(parser, side, sides)) {
    if (const std::optional<QString> section = valueFor(parser, "section", side, sides))
        section_ = wholeNumber("section", *section, 1, "a number from 1");
    for (const QString& pattern : parser.values("thread"))
        threads_.push_back(pattern.toStdString());
    if (parser.isSet("metric"))
        metric_ = parser.value("metric").toStdString();
    QStringList focused = parser.values("focus"), hidden = parser.values("hide");
    for (const QString& option : parser.optionNames()) {
        if (option == "focus")
            steps_.emplace_back(Transform::Kind::FocusFunction, focused.takeFirst().toStdString());
        else if (option == "hide")
            steps_.emplace_back(Transform::Kind::HideFunction, hidden.takeFirst().toStdString());
        else if (option == "my-code")
            steps_.emplace_back(Transform::Kind::FoldSystemCode, "");
        else if (option == "fold-inlined")
            steps_.emplace_back(Transform::Kind::FoldInlined, "");
    }
    keepsProgramShares_ = parser.isSet("program-shares");
}

Query SliceOptions::queryOf(const SharedProfile& profile, const Scope& scope, std::size_t metric) const {
    Query query{.profile = profile,
                .scope = section_ ? sectionNumbered(*profile, *section_) : scope,
                .metric = metric_ ? metricNamed(*profile, *metric_) : metric,
                .filter = filter_,
                .keepsProgramShares = keepsProgramShares_};
    try {
        if (!threads_.empty())
            query.scope = threadsNamed(*profile, query.scope, threads_);
        checkFilter(filter_, *profile);
        checkStart(filter_, *profile);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    return query;
}

SharedSlice SliceOptions::sliceOf(const SharedProfile& profile, const Scope& scope, std::size_t metric) const {
    Query query = queryOf(profile, scope, metric);
    const Answer whole(query);
    if (hasTransforms())
        query.transforms = transformsAmong(profile->functions, functionsOf(*whole.slice()));
    return Answer(query, &whole).slice();
}

std::vector<Transform> SliceOptions::transformsAmong(const FunctionTable& names,
                                                     std::span<const FunctionId> functions) const {
    std::vector<Transform> transforms;
    transforms.reserve(steps_.size());
    for (const auto& [kind, name] : steps_) {
        transforms.push_back({kind});
        if (kind <= Transform::Kind::HideFunction)
            transforms.back().functions = {FunctionName::of(names, theFunctionNamed(names, functions, name))};
    }
    return transforms;
}

void requireCallers(const Slice& slice) {
    if (slice.profile().shape == Shape::Flat)
        throw Error("the profile is flat: it does not say who calls whom");
}

std::vector<Source> sourcesOf(const QCommandLineParser& parser) {
    const QStringList paths = parser.positionalArguments();
    if (paths.isEmpty())
        throw UsageError("name at least one file, or - for standard input");
    if (paths.count("-") > 1)
        throw UsageError("standard input can be read only once");
    std::vector<Source> sources = capview::sourcesOf(paths);
    for (Source& source : sources) {
        source.keepsContexts = parser.isSet("contexts");
        source.unit = parser.value("unit").toStdString();
    }
    return sources;
}

SharedProfile load(std::span<const Source> sources) {
    Progress progress;
    auto profile = std::make_shared<const Profile>(loadProfiles(sources, progress));
    // The notices of merged files name their own.
    const bool needsName = sources.size() == 1 && sources.front().path != "-";
    for (const std::string& notice : profile->notices.lines())
        tell(printable(needsName ? sources.front().path.toStdString() + ": " + notice : notice));
    return profile;
}

} // namespace capview::cli
