#include "model/compare/namesakes.h"

#include "model/io/scan.h"
#include "model/profile/id_map.h"
#include "model/text/names.h"

#include <tsl/robin_set.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace capview {
namespace {

struct Member {
    FunctionId id;
    std::string_view stem, module, file;
    Position position; ///< Line 0 and the number in the column, if only a number tells it apart.
    bool isPlaced = false, hasPlaceInName = false;
};

Member memberOf(const FunctionTable& names, FunctionId id) {
    Member member{id, names.linkerName(id), names.module(id), names.file(id), names.position(id)};
    member.isPlaced = member.position != Position();
    const NameParts parts = partsOf(member.stem);
    if (parts.line != 0 && !member.file.empty()) {
        member.stem = parts.beforeLine;
        member.position = {parts.line, parts.column};
        member.isPlaced = member.hasPlaceInName = true;
    } else if (parts.number != 0) {
        member.stem = parts.beforeNumber;
        member.position = member.isPlaced ? member.position : Position{0, parts.number};
    }
    // The recorder numbers source files of one name, in the order in which they were linked.
    if (const std::size_t open = member.file.rfind(" ("); open != std::string_view::npos && !member.isPlaced) {
        const char* end = member.file.data() + member.file.size();
        std::uint32_t number = 0;
        if (std::string_view(std::from_chars(&member.file[open + 1] + 1, end, number).ptr, end) == ")") {
            member.file = member.file.substr(0, open);
            member.position = {0, number};
        }
    }
    return member;
}

/// Who calls a function and whom it calls, by their names. It is worked out when it is first needed.
class Contexts {
public:
    struct Context {
        std::set<std::string_view> callers, callees;
    };

    Contexts(const UsedFunctions& side, const std::vector<bool>& isWanted) : side_(side), isWanted_(isWanted) {}

    const Context& of(FunctionId function) {
        if (!std::exchange(isKnown_, true))
            gather();
        return contexts_[function];
    }

private:
    void gather() {
        tsl::robin_set<std::uint64_t, Scramble> seen;
        side_.forEachCall([&](FunctionId caller, FunctionId callee) {
            if (!(isWanted_[caller] || isWanted_[callee]) || !seen.insert(std::uint64_t{caller} << 32 | callee).second)
                return;
            contexts_[callee].callers.insert(memberOf(side_.names, caller).stem);
            contexts_[caller].callees.insert(memberOf(side_.names, callee).stem);
        });
    }

    const UsedFunctions& side_;
    const std::vector<bool>& isWanted_;
    bool isKnown_ = false;
    std::map<FunctionId, Context> contexts_;
};

/// The share of the smaller set that the other has too, since sampling misses some. None if there is nothing to go by.
std::optional<double> overlapOf(const std::set<std::string_view>& one, const std::set<std::string_view>& other) {
    if (one.size() > other.size())
        return overlapOf(other, one);
    if (one.empty())
        return std::nullopt;
    const auto shared = std::ranges::count_if(one, [&](std::string_view name) { return other.contains(name); });
    return static_cast<double>(shared) / static_cast<double>(one.size());
}

/// The functions of one name and file on each side, in order of position.
using Group = std::array<std::vector<Member>, 2>;
/// Lines and columns.
using Shift = std::pair<std::int64_t, std::int64_t>;

Shift shiftOf(Position from, Position to) {
    return {std::int64_t{to.line} - from.line, std::int64_t{to.column} - from.column};
}

/// Pairs the functions of one source file.
class FilePairing {
public:
    FilePairing(std::array<Contexts, 2>& contexts, Namesakes& result) : contexts_(contexts), result_(result) {}

    void pair(std::span<const Group> groups) {
        const auto isPlain = [](const Group& group) { return isAlone(group) && !group[0][0].hasPlaceInName; };
        // A function whose name is its own shows how its neighbours have moved.
        for (const bool wantsPlain : {true, false}) {
            std::vector<Candidate> candidates;
            for (const Group& group : groups)
                if (isPlain(group) == wantsPlain)
                    addCandidates(group, candidates);
            for (Candidate& candidate : candidates)
                candidate.score = wantsPlain ? votes_[candidate.shift()] : scoreOf(candidate);
            std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
                return std::pair(-each.score, std::abs(each.shift().first));
            });
            std::ranges::for_each(candidates, [&](const Candidate& each) { consider(each); });
        }
    }

private:
    using Anchor = std::map<Position, Position>::const_iterator;
    struct Candidate {
        const Member *old, *now;
        bool isAlone, hasSameRank;
        double score = 0;

        Shift shift() const { return shiftOf(old->position, now->position); }
        bool isPlaced() const { return old->isPlaced && now->isPlaced; }
    };

    /// One on each side, with a real name.
    static bool isAlone(const Group& group) {
        const Member& first = group[0][0];
        const bool isAnonymous = first.hasPlaceInName && first.stem.find_first_of("({<") == 0;
        return group[0].size() == 1 && group[1].size() == 1 && !isAnonymous;
    }

    /// Of very many, only those are tried that lie near where a function is expected.
    void addCandidates(const Group& group, std::vector<Candidate>& candidates) {
        constexpr std::ptrdiff_t kNear = 24;
        const auto& [olds, nows] = group;
        for (std::ptrdiff_t rank = 0; rank < std::ssize(olds); ++rank) {
            const Member& old = olds[rank];
            const std::ptrdiff_t expected =
                std::ranges::lower_bound(nows, expectedPosition(old), {}, &Member::position) - nows.begin();
            std::set<std::ptrdiff_t> others;
            for (const std::ptrdiff_t middle : {expected, rank * std::ssize(nows) / std::ssize(olds)})
                for (auto other = std::max(middle - kNear, std::ptrdiff_t{0});
                     other < std::min(middle + kNear, std::ssize(nows)); ++other)
                    others.insert(other);
            for (const std::ptrdiff_t other : others) {
                const Candidate candidate{&old, &nows[other], isAlone(group),
                                          olds.size() == nows.size() && rank == other};
                if (candidate.isPlaced())
                    mostVotes_ = std::max(mostVotes_, ++votes_[candidate.shift()]);
                candidates.push_back(candidate);
            }
        }
    }

    /// The pairs that were made before and after a position in the old file. `end()` stands for none.
    std::array<Anchor, 2> anchorsAround(Position position) const {
        const auto after = anchors_.upper_bound(position);
        return {after == anchors_.begin() ? anchors_.end() : std::prev(after), after};
    }

    /// Where `position` is now if it has moved with an anchor. Columns move only along the anchor's own line.
    static Position movedWith(Anchor anchor, Position position) {
        const auto [from, to] = *anchor;
        return {position.line + to.line - from.line,
                position.column + (from.line == position.line ? to.column - from.column : 0)};
    }

    Position expectedPosition(const Member& old) const {
        const Anchor before = anchorsAround(old.position)[0];
        return before == anchors_.end() || !old.isPlaced ? old.position : movedWith(before, old.position);
    }

    int agreeingAnchors(const Candidate& candidate) const {
        return static_cast<int>(std::ranges::count_if(anchorsAround(candidate.old->position), [&](Anchor anchor) {
            return anchor != anchors_.end() &&
                   movedWith(anchor, candidate.old->position).line == candidate.now->position.line &&
                   (anchor->first.line != candidate.old->position.line ||
                    movedWith(anchor, candidate.old->position) == candidate.now->position);
        }));
    }

    /// Whether it would have had to pass another function, or to move where all around it stood still.
    bool isOutOfPlace(const Candidate& candidate) const {
        const auto [before, after] = anchorsAround(candidate.old->position);
        const Position from = candidate.old->position, to = candidate.now->position;
        const bool hasBefore = before != anchors_.end(), hasAfter = after != anchors_.end();
        return (hasBefore && to < before->second) || (hasAfter && to > after->second) ||
               (hasBefore && hasAfter && movedWith(before, from) == movedWith(after, from) &&
                agreeingAnchors(candidate) == 0);
    }

    std::array<std::optional<double>, 2> sharedCallersAndCallees(const Candidate& candidate) const {
        const auto &old = contexts_[0].of(candidate.old->id), &now = contexts_[1].of(candidate.now->id);
        return {overlapOf(old.callers, now.callers), overlapOf(old.callees, now.callees)};
    }

    /// The weights put what a function does first, then the place that its neighbours point to, then a shift that many
    /// share, and last its order.
    double scoreOf(const Candidate& candidate) {
        const auto [callers, callees] = sharedCallersAndCallees(candidate);
        double score = 5 * callers.value_or(0.5) + 9 * callees.value_or(0.1) + candidate.hasSameRank;
        if (!candidate.isPlaced())
            return score + (candidate.old->position == candidate.now->position ? 0.5 : 0);
        const Shift shift = candidate.shift();
        if (const int votes = votes_[shift]; votes > 1)
            score += 2.5 * (votes - 1) / (mostVotes_ - 1) + (shift == Shift() ? 1.5 : 0);
        return score + 3 * agreeingAnchors(candidate) + (shift.second == 0 ? 2 : 0);
    }

    bool isPlausible(const Candidate& candidate, bool isMoved) const {
        const bool staysPut = candidate.isPlaced() && (candidate.shift() == Shift() || agreeingAnchors(candidate) > 0);
        if (!isMoved && (candidate.isAlone || staysPut))
            return true;
        const auto [callers, callees] = sharedCallersAndCallees(candidate);
        return callees > 0 || (callers.value_or(1) > 0 && (!isMoved || candidate.isAlone));
    }

    void consider(const Candidate& candidate) {
        if (paired_.contains(candidate.old) || paired_.contains(candidate.now))
            return;
        const bool isMoved = candidate.isPlaced() && isOutOfPlace(candidate);
        if (!isPlausible(candidate, isMoved))
            return;
        paired_.insert({candidate.old, candidate.now});
        result_.pairs.emplace_back(candidate.old->id, candidate.now->id);
        if (candidate.isPlaced() && !isMoved)
            anchors_.emplace(candidate.old->position, candidate.now->position);
    }

    std::array<Contexts, 2>& contexts_;
    Namesakes& result_;
    std::map<Position, Position> anchors_; ///< From before to after. Both are in order.
    std::map<Shift, int> votes_;
    int mostVotes_ = 0;
    std::set<const Member*> paired_;
};

/// Those of the functions that share a stem with one that has a position or a number.
Group membersOf(const UsedFunctions& before, const UsedFunctions& after) {
    const std::array sides{&before, &after};
    tsl::robin_set<std::string_view> stems;
    for (const UsedFunctions* side : sides)
        for (const FunctionId id : side->functions)
            if (const Member member = memberOf(side->names, id); member.position != Position())
                stems.insert(member.stem);
    Group members;
    for (std::size_t side = 0; side < sides.size() && !stems.empty(); ++side) {
        for (const FunctionId id : sides[side]->functions)
            if (const Member member = memberOf(sides[side]->names, id); stems.contains(member.stem))
                members[side].push_back(member);
        std::ranges::stable_sort(members[side], {}, &Member::position);
    }
    return members;
}

bool isFromOneFile(const std::vector<Member>& members) {
    return !members.empty() && std::ranges::all_of(members, [&](const Member& member) {
        return member.module == members[0].module && member.file == members[0].file;
    });
}

} // namespace

Namesakes pairNamesakes(const UsedFunctions& before, const UsedFunctions& after) {
    using Key = std::array<std::string_view, 3>;
    Namesakes result{{}, std::vector<bool>(before.names.size()), std::vector<bool>(after.names.size())};
    const std::array isSettled{&result.isSettledBefore, &result.isSettledAfter};
    const Group members = membersOf(before, after);
    std::map<std::array<std::string_view, 4>, std::vector<Group>> groupsOfFile;
    // The program may have been renamed, or built in another folder.
    for (const bool needsSamePath : {true, false}) {
        std::map<Key, Group> groups;
        for (std::size_t side = 0; side < members.size(); ++side)
            for (const Member& member : members[side])
                if (!(*isSettled[side])[member.id])
                    groups[needsSamePath ? Key{member.stem, member.module, member.file}
                                         : Key{member.stem, lastPathPart(member.file)}][side]
                        .push_back(member);
        for (auto& [key, group] : groups) {
            if (!std::ranges::all_of(group, isFromOneFile))
                continue;
            for (std::size_t side = 0; side < group.size(); ++side)
                for (const Member& member : group[side])
                    (*isSettled[side])[member.id] = true;
            const Member old = group[0][0], now = group[1][0];
            groupsOfFile[{old.module, old.file, now.module, now.file}].push_back(std::move(group));
        }
    }
    std::array contexts{Contexts(before, result.isSettledBefore), Contexts(after, result.isSettledAfter)};
    for (const auto& [file, groups] : groupsOfFile)
        FilePairing(contexts, result).pair(groups);
    return result;
}

} // namespace capview
