#include "model/formats/perf/script_stack.h"

#include "model/base/limits.h"
#include "model/formats/perf/gaps.h"
#include "model/io/scan.h"

#include <algorithm>
#include <utility>

namespace capview::perf {
namespace {

std::string_view moduleOf(const Frame& frame) {
    return frame.path == "[unknown]" ? "" : frame.path;
}

std::string_view nameOf(const Frame& frame) {
    return frame.symbol.empty() ? kNoSymbolName : frame.symbol;
}

FunctionId intern(FunctionTable& functions, const FunctionTable::Key& key, std::string_view module,
                  std::string_view name) {
    const std::size_t before = functions.size();
    const FunctionId function = functions.intern(key, module, name);
    if (function >= before && !module.empty())
        functions.addModule(module);
    return function;
}

} // namespace

ScriptStack::Call ScriptStack::callAt(const Frame& frame, bool isInlined) {
    lookUpWaiting();
    FunctionTable& functions = profile_.functions;
    const std::string_view module = moduleOf(frame), name = nameOf(frame);
    const FunctionId function = intern(functions, FunctionTable::keyOf(module, name), module, name);
    if (isInlined)
        functions.mark(function, Trait::Inlined);
    if (!keepsSites_)
        return {function, kNoSite};
    const auto address = parseInteger<std::uint64_t>(frame.address, 16).value_or(0);
    return {function, profile_.sites.intern({.function = function, .isInlined = isInlined, .address = address})};
}

void ScriptStack::push(Call call) {
    limits::checkDepth(path_.size() + 1);
    path_.push_back(call.function);
    if (keepsSites_)
        sites_.push_back(call.site);
    hasFailed_ = false;
}

/// The lookups of a stack's frames then wait for memory together.
void ScriptStack::pushWaiting(const Frame& frame) {
    const std::string_view module = moduleOf(frame), name = nameOf(frame);
    Waiting& waiting = waiting_.emplace_back();
    profile_.functions.expect(waiting.key = FunctionTable::keyOf(module, name));
    waiting.depth = path_.size();
    waiting.moduleSize = module.size();
    waiting.nameSize = name.size();
    waitingText_.append(module).append(name);
    push({kNoFunction, kNoSite});
    if (constexpr std::size_t kMostBytes = 4096; waitingText_.size() > kMostBytes)
        lookUpWaiting();
}

void ScriptStack::lookUpWaiting() {
    std::string_view text = waitingText_;
    for (const auto& [key, depth, moduleSize, nameSize] : waiting_) {
        path_[depth] = intern(profile_.functions, key, text.substr(0, moduleSize), text.substr(moduleSize, nameSize));
        text.remove_prefix(moduleSize + nameSize);
    }
    waiting_.clear();
    waitingText_.clear();
}

bool ScriptStack::addKnown(std::string_view line) {
    if (!keepsSites_ || !inlined_.empty())
        return false;
    const auto found = known_.find(FunctionTable::keyOf({}, line));
    if (found != known_.end())
        push(found->second);
    return found != known_.end();
}

void ScriptStack::add(const Frame& frame, std::string_view line) {
    const bool isInlined = frame.path == "inlined";
    if (!inlined_.empty() && (!isInlined || frame.address != inlinedAt_))
        addInlined(frame.address == inlinedAt_ ? frame.path : "");
    if (isInlined) {
        limits::checkDepth(inlined_.size() + 1);
        inlined_.push_back({std::string(frame.symbol)});
        inlinedAt_ = frame.address;
        return;
    }
    const bool hasFailed = frame.address == "ffffffffffffffff";
    if (!keepsSites_) {
        pushWaiting(frame);
        hasFailed_ = hasFailed;
        return;
    }
    const Call call = callAt(frame);
    push(call);
    hasFailed_ = hasFailed;
    if (!frame.path.empty() && !hasFailed_ && !line.empty())
        newCallers_ += known_.emplace(FunctionTable::keyOf({}, line), call).second && path_.size() > 1;
}

/// An inlined function is in the module of the frame that follows at the same address. For a function that has two
/// names, perf prints no such frame, and calls the function itself inlined.
void ScriptStack::addInlined(std::string_view path) {
    for (const Inlined& call : inlined_) {
        const bool isInlined = !path.empty() || &call != &inlined_.back();
        inlinedFrames_ += isInlined;
        push(callAt({inlinedAt_, call.symbol, path}, isInlined));
        if (!call.place.empty())
            placeLastFrame(call.place);
    }
    inlined_.clear();
}

void ScriptStack::addSourcePlace(std::string_view place) {
    if (!inlined_.empty())
        inlined_.back().place = place;
    else if (!path_.empty())
        placeLastFrame(place);
}

void ScriptStack::placeLastFrame(std::string_view place) {
    if (!keepsSites_)
        return;
    Site site = profile_.sites[sites_.back()];
    if (constexpr std::string_view kMark = " (inlined)"; place.ends_with(kMark)) {
        place.remove_suffix(kMark.size());
        inlinedFrames_ += !std::exchange(site.isInlined, true);
        profile_.functions.mark(site.function, Trait::Inlined);
    }
    const std::size_t colon = findLast(place, ':');
    site.line = colon == std::string_view::npos ? 0 : parseInteger<std::uint32_t>(place.substr(colon + 1)).value_or(0);
    site.file = site.line == 0 ? 0 : profile_.sites.internFile(place.substr(0, colon));
    sites_.back() = profile_.sites.intern(site);
}

/// perf ends a stack that it could not unwind with an address of all ones, and stops at a depth unless told not to.
void ScriptStack::markIfCut() {
    constexpr std::size_t kUsualLimit = 127;
    const bool hasFailed = std::exchange(hasFailed_, false) && path_.size() > 1;
    const std::size_t depth = path_.size() - std::exchange(inlinedFrames_, 0);
    deepest_ = std::max(deepest_, depth);
    if (!hasFailed && (depth != kUsualLimit || deepest_ != kUsualLimit))
        return;
    path_.resize(path_.size() - hasFailed);
    sites_.resize(std::min(sites_.size(), path_.size()));
    push(callAt({{}, kCutOffName}));
    ++cut_;
}

void ScriptStack::moveTo(StackBuilder& stacks, std::size_t section, Moment moment) {
    addInlined({});
    lookUpWaiting();
    markIfCut();
    std::ranges::reverse(path_);
    std::ranges::reverse(sites_);
    stacks.addStack(section, path_, sites_, moment);
    ++samples_;
    frames_ += path_.size();
    // A call has one return address. If these hardly ever repeat, they tell nothing and take most of the memory.
    constexpr std::size_t kManyCallers = 20'000;
    keepsSites_ &= newCallers_ < std::max(kManyCallers, frames_ / 2);
    path_.clear();
    sites_.clear();
}

void ScriptStack::finish() {
    if (shareOf(cut_, samples_) >= kLeastNoticed)
        profile_.notices.add(formatShare(shareOf(cut_, samples_)) + " of the samples are under " +
                             std::string(kCutOffName) + ", because perf did not print their outer callers");
    if (keepsSites_)
        return;
    for (Section& section : profile_.sections) {
        for (StackEnd& end : section.samples.stack)
            end = StackEnd::atNode(end.node(section.sitePaths));
        section.sitePaths = {};
    }
    profile_.sites = {};
    profile_.notices.add(
        "its addresses and lines are left out, because most of its callers' addresses occur only once");
}

} // namespace capview::perf
