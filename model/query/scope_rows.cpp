#include "model/query/scope_rows.h"

#include "model/base/counts.h"
#include "model/base/error.h"
#include "model/io/quoting.h"
#include "model/io/scan.h"

#include <QRegularExpression>

#include <set>

namespace capview {
namespace {

using Kind = ScopeRow::Kind;
using Indices = std::vector<std::size_t>;

constexpr std::string_view kTimes = " ×";

std::string groupLabel(std::string_view name, std::size_t members) {
    return std::string(name).append(kTimes) + formatCount(static_cast<Count>(members));
}

/// `worker` for `worker-12`.
std::string_view stemOf(std::string_view name) {
    const std::size_t last = name.find_last_not_of("0123456789-_#/:. ()[]");
    return last == std::string_view::npos ? name : name.substr(0, last + 1);
}

/// `items` in groups, each at the place of its first. One without a key stands alone.
template <typename KeyOf>
std::vector<Indices> groupsOf(const Indices& items, KeyOf keyOf) {
    std::vector<Indices> groups;
    std::map<std::string, std::size_t> places;
    for (const std::size_t item : items) {
        const std::string key(keyOf(item));
        const std::size_t place = key.empty() ? groups.size() : places.try_emplace(key, groups.size()).first->second;
        groups.resize(std::max(groups.size(), place + 1));
        groups[place].push_back(item);
    }
    return groups;
}

QStringList argumentsOf(const Dump& dump) {
    return QString::fromStdString(dump.process.command).split(' ', Qt::SkipEmptyParts).mid(1);
}

class RowMaker {
public:
    explicit RowMaker(const Profile& profile) : profile_(profile), sectionsOf_(profile.dumps.size()) {
        for (std::size_t index = 0; index < profile.sections.size(); ++index)
            sectionsOf_[profile.sections[index].dump].push_back(index);
    }

    std::vector<ScopeRow> make() {
        const Scope whole = wholeScope(profile_);
        if (std::ranges::count(profile_.dumps, true, &Dump::isPeak) == 1 && whole.sections.size() == 1)
            return snapshots();
        if (profile_.dumps.size() > 1)
            rows_.push_back({.kind = Kind::Whole, .label = "All dumps", .sections = whole.sections});
        std::set<std::size_t> latest;
        std::map<std::string_view, std::set<std::int64_t>> processesOfRun;
        for (const std::size_t section : whole.sections) {
            const Dump& dump = profile_.dumps[*latest.insert(profile_.sections[section].dump).first];
            processesOfRun[dump.run].insert(dump.process.id);
        }
        const auto isOneOfMany = [&](std::size_t dump) {
            return latest.contains(dump) && processesOfRun[profile_.dumps[dump].run].size() > 1;
        };
        Indices dumps;
        for (std::size_t dump = 0; dump < profile_.dumps.size(); ++dump)
            dumps.push_back(dump);
        for (const Indices& family : groupsOf(dumps, [&](std::size_t dump) {
                 return isOneOfMany(dump) ? profile_.dumps[dump].run + '\n' + profile_.dumps[dump].program : "";
             })) {
            if (family.size() > 1)
                addFamily(family);
            else if (isOneOfMany(family[0]) && sectionsOf_[family[0]].size() == 1)
                addProcess(family[0], briefTitleOf(family[0]), 0);
            else
                addDump(family[0]);
        }
        return std::move(rows_);
    }

private:
    /// Moments of one heap, which have no sum. Each is measured against the peak.
    std::vector<ScopeRow> snapshots() {
        for (const Section& section : profile_.sections)
            addProcess(section.dump, section.label, 0);
        return std::move(rows_);
    }

    std::string titleOf(std::size_t index) const {
        const Dump& dump = profile_.dumps[index];
        return dump.title.starts_with(dump.program) ? dump.title : dump.program + " · " + dump.title;
    }

    /// Without the date, for a process that is the only one of its program in a run.
    std::string briefTitleOf(std::size_t index) const {
        const Dump& dump = profile_.dumps[index];
        return dump.title.starts_with(dump.program) ? dump.title : dump.program;
    }

    /// Processes of one program, heaviest first. Each goes by the first of its arguments that the fewest others share.
    void addFamily(Indices dumps) {
        const std::string& program = profile_.dumps[dumps[0]].program;
        ScopeRow group{Kind::Group, groupLabel(program, dumps.size()), dumps[0], {}, 0, true};
        std::map<std::size_t, Cost> costs;
        std::map<QString, std::size_t> uses;
        for (const std::size_t dump : dumps) {
            group.sections.insert(group.sections.end(), sectionsOf_[dump].begin(), sectionsOf_[dump].end());
            costs[dump] = totalOf(profile_, {"", sectionsOf_[dump]}, profile_.defaultMetric);
            const QStringList words = argumentsOf(profile_.dumps[dump]);
            for (const QString& word : std::set(words.begin(), words.end()))
                ++uses[word];
        }
        std::ranges::sort(group.sections);
        rows_.push_back(std::move(group));
        std::ranges::stable_sort(dumps, std::greater(), [&](std::size_t dump) { return costs[dump]; });
        for (const std::size_t dump : dumps) {
            const QStringList words = argumentsOf(profile_.dumps[dump]);
            const auto telling = std::ranges::min_element(
                words, {}, [&](const QString& word) { return std::pair(uses[word], word.startsWith('-')); });
            const bool tells = telling != words.end() && uses[*telling] < dumps.size();
            addProcess(dump, tells ? program + " " + std::string(lastPathPart(telling->toStdString())) : titleOf(dump),
                       1);
        }
    }

    void addProcess(std::size_t dump, std::string label, int depth) {
        const bool isAlone = sectionsOf_[dump].size() == 1;
        rows_.push_back({isAlone ? Kind::Section : Kind::Dump, std::move(label), dump, sectionsOf_[dump], depth, true});
        if (!isAlone)
            addThreads(dump, depth + 1);
    }

    void addDump(std::size_t dump) {
        const Indices& sections = sectionsOf_[dump];
        if (profile_.dumps.size() > 1)
            rows_.push_back({Kind::Heading, titleOf(dump), dump});
        if (sections.size() > 1 &&
            std::ranges::none_of(sections, [&](std::size_t index) { return profile_.sections[index].isSummary; }))
            rows_.push_back({Kind::Dump, "All " + profile_.sectionKind, dump, sections});
        addThreads(dump, 0);
    }

    void addThreads(std::size_t dump, int depth) {
        // Threads that are given no name have that of the main one, which does other work.
        const auto nameOf = [&](std::size_t index) {
            const Section& section = profile_.sections[index];
            const bool isMain = section.threadId != 0 && section.threadId == profile_.dumps[dump].process.id;
            return isMain || section.isSummary ? std::string_view() : stemOf(section.threadName);
        };
        for (const Indices& group : groupsOf(sectionsOf_[dump], nameOf)) {
            if (group.size() > 1)
                rows_.push_back({Kind::Group, groupLabel(nameOf(group[0]), group.size()), dump, group, depth});
            for (const std::size_t index : group)
                rows_.push_back(
                    {Kind::Section, profile_.sections[index].label, dump, {index}, depth + (group.size() > 1)});
        }
    }

    const Profile& profile_;
    std::vector<Indices> sectionsOf_; ///< By dump.
    std::vector<ScopeRow> rows_;
};

const std::string& threadNameOf(const Section& section) {
    return section.threadName.empty() ? section.label : section.threadName;
}

std::string listedNames(const Profile& profile, const Scope& scope) {
    constexpr std::size_t kMost = 20;
    const auto nameOf = [&](std::size_t index) { return threadNameOf(profile.sections[index]); };
    const std::vector<Indices> groups = groupsOf(scope.sections, nameOf);
    std::string text;
    for (const Indices& group : std::span(groups).first(std::min(groups.size(), kMost)))
        text += "\n  " + printable(group.size() > 1 ? groupLabel(nameOf(group[0]), group.size()) : nameOf(group[0]));
    return text + (groups.size() > kMost ? "\n  …" : "");
}

} // namespace

Scope ScopeRow::scope(const Profile& profile) const {
    switch (kind) {
    case Kind::Whole:
        return wholeScope(profile);
    case Kind::Group:
        return {label, sections};
    case Kind::Section:
        return sectionScope(profile, sections.front());
    default:
        return dumpScope(profile, dump);
    }
}

std::vector<ScopeRow> scopeRows(const Profile& profile) {
    return RowMaker(profile).make();
}

std::string_view parentProgramOf(const Profile& profile, const Dump& dump) {
    const auto parent = std::find_if(profile.dumps.rbegin(), profile.dumps.rend(), [&](const Dump& other) {
        return dump.process.parent != 0 && other.process.id == dump.process.parent && other.run == dump.run;
    });
    return parent == profile.dumps.rend() ? std::string_view() : parent->program;
}

Scope scopeOfSections(const Profile& profile, std::vector<std::size_t> sections) {
    std::ranges::sort(sections);
    sections.erase(std::ranges::unique(sections).begin(), sections.end());
    if (sections.size() == 1)
        return sectionScope(profile, sections.front());
    for (const ScopeRow& row : scopeRows(profile))
        if (row.sections == sections && row.kind != Kind::Heading)
            return row.scope(profile);
    return {formatCount(std::ssize(sections)) + " " + profile.sectionKind, sections};
}

Scope threadsNamed(const Profile& profile, const Scope& scope, std::span<const std::string> patterns) {
    Indices found;
    for (const std::string& pattern : patterns) {
        QString expression;
        for (const char32_t letter : QString::fromStdString(pattern).toUcs4())
            expression += letter == '*'   ? ".*"
                          : letter == '?' ? "."
                                          : QRegularExpression::escape(QString::fromUcs4(&letter, 1));
        const QRegularExpression form(QRegularExpression::anchoredPattern(expression));
        const auto fits = [&](const std::string& name) { return form.match(QString::fromStdString(name)).hasMatch(); };
        const std::size_t before = found.size();
        std::ranges::copy_if(scope.sections, std::back_inserter(found),
                             [&](std::size_t index) { return fits(threadNameOf(profile.sections[index])); });
        // The names that reports and the sidebar show are longer, and hold numbers that a pattern could fit by chance.
        if (found.size() == before)
            std::ranges::copy_if(scope.sections, std::back_inserter(found), [&](std::size_t index) {
                return fits(profile.sections[index].label) || fits(profile.sections[index].name);
            });
        if (found.size() == before)
            throw Error("no thread's name fits '" + printable(pattern) +
                        "'. The profile has:" + listedNames(profile, scope));
    }
    return scopeOfSections(profile, std::move(found));
}

Scope runScope(const Profile& profile, std::size_t section) {
    const std::size_t own = profile.sections[section].dump;
    const Dump& dump = profile.dumps[own];
    Indices sections = dumpScope(profile, own).sections;
    for (const std::size_t index : wholeScope(profile).sections) {
        const Dump& other = profile.dumps[profile.sections[index].dump];
        if (!dump.run.empty() && other.run == dump.run && (dump.series.empty() || other.series != dump.series))
            sections.push_back(index);
    }
    return scopeOfSections(profile, std::move(sections));
}

std::optional<Scope> sameScopeIn(const Profile& profile, const Profile& old, const Scope& scope) {
    std::vector<bool> isLatest(old.sections.size());
    for (const std::size_t index : wholeScope(old).sections)
        isLatest[index] = true;
    const auto sameSection = [&](std::size_t index) -> std::size_t {
        // Names count occurrences, which change as the processes of a run end.
        const Section& own = old.sections[index];
        const Dump& dump = old.dumps[own.dump];
        for (std::size_t other = profile.sections.size();
             isLatest[index] && own.threadId != 0 && !dump.series.empty() && other-- > 0;)
            if (const Dump& its = profile.dumps[profile.sections[other].dump];
                profile.sections[other].threadId == own.threadId && its.run == dump.run && its.series == dump.series)
                return other;
        // Merged files may each have a section of that name.
        const std::string& name = old.sections[index].name;
        if (index < profile.sections.size() && profile.sections[index].name == name)
            return index;
        return std::ranges::find(profile.sections, name, &Section::name) - profile.sections.begin();
    };
    if (scope.isMerged()) {
        if (Scope whole = wholeScope(profile); whole.name == scope.name)
            return whole;
        const std::size_t first = sameSection(scope.sections.front()), times = scope.name.rfind(kTimes);
        std::optional<Scope> group;
        for (const ScopeRow& row : times == std::string::npos ? std::vector<ScopeRow>() : scopeRows(profile))
            if (row.kind == Kind::Group && row.label.starts_with(scope.name.substr(0, times + kTimes.size())) &&
                !(group && std::ranges::binary_search(group->sections, first)))
                group = row.scope(profile);
        if (group)
            return group;
        const std::size_t oldDump = old.sections[scope.sections.front()].dump;
        if (first < profile.sections.size() && old.dumps[oldDump].process.id != 0 && dumpScope(old, oldDump) == scope &&
            profile.dumps[profile.sections[first].dump].process.id == old.dumps[oldDump].process.id &&
            isLatest[scope.sections.front()])
            return dumpScope(profile, profile.sections[first].dump);
        const std::string& program = old.dumps[oldDump].program;
        for (std::size_t dump = profile.dumps.size(); dump-- > 0;)
            if (profile.dumps[dump].program == program && dumpScope(profile, dump).name.starts_with(scope.name))
                return dumpScope(profile, dump);
    }
    Indices sections;
    for (const std::size_t index : scope.sections)
        if (const std::size_t same = sameSection(index); same < profile.sections.size())
            sections.push_back(same);
    return sections.empty() ? std::nullopt : std::optional(scopeOfSections(profile, sections));
}

} // namespace capview
