#include "model/formats/cap/cap_thread.h"

#include <algorithm>

namespace capview::cap {

BlockReader ThreadBlocks::readerOf(std::string_view block) {
    finishNodes();
    above_ = {.weights = std::vector<Cost>(header_.places.size())};
    if (block == "[Thread]")
        return std::bind_front(&ThreadBlocks::readThreadLine, this);
    if (block == "[Running]")
        return std::bind_front(&ThreadBlocks::readRunning, this);
    // Whatever spoke of the rows' nodes would be wrong for another tree.
    if (block == "[Nodes]" && !hasUsedNodes_) {
        nodes_.emplace();
        return std::bind_front(&ThreadBlocks::readNode, this);
    }
    using Entry = std::pair<std::string_view, void (ThreadBlocks::*)(Cells&)>;
    for (const auto& [name, read] : {Entry{"[Costs]", &ThreadBlocks::readCosts},
                                     {"[Spreads]", &ThreadBlocks::readSpread},
                                     {"[Site paths]", &ThreadBlocks::readSitePath},
                                     {"[Samples]", &ThreadBlocks::readSample},
                                     {"[Spans]", &ThreadBlocks::readSpan},
                                     {"[Slowest calls]", &ThreadBlocks::readSlowestCall}}) {
        if (name == block && rows_) {
            hasUsedNodes_ = true;
            return std::bind_front(read, this);
        }
    }
    return {};
}

void ThreadBlocks::readThreadLine(Cells& cells) {
    const std::string_view key = cells.raw();
    if (key == "Rows") {
        if (rows_ && !cells.check(std::cmp_equal(cells.number(), *rows_)))
            rows_.reset();
    } else if (key == "Name" || key == "Label" || key == "Thread name") {
        (key == "Name" ? section_.name : key == "Label" ? section_.label : section_.threadName) = cells.text();
    } else if (key == "Id") {
        section_.threadId = cells.number();
    } else if (key == "Summary") {
        section_.isSummary = cells.below(2) == 1;
    } else if (key == "Spans metric") {
        if (const std::size_t number = cells.below(header_.places.size() + 1); cells.check(number > 0))
            section_.spans.metric = header_.places[number - 1];
    } else if (key == "Share bases") {
        section_.shareBases.resize(section_.tree.costs.size());
        for (const std::size_t metric : header_.places)
            section_.shareBases[metric] = cells.number();
    }
}

void ThreadBlocks::readNode(Cells& cells) {
    const FunctionId function = tables_.takeFunction(cells);
    const auto depth = static_cast<std::uint32_t>(cells.below(above_.levels + 1, above_.levels));
    nodes_->add({.depth = depth, .function = function, .self = 0, .total = 0});
    above_.levels = depth + 1;
}

void ThreadBlocks::finishNodes() {
    if (!nodes_)
        return;
    const std::size_t metrics = section_.tree.costs.size();
    CallTree& tree = section_.tree = std::exchange(nodes_, {})->finish();
    tree.calls = std::vector<Count>();
    tree.lengths = std::vector<CallLengths>();
    tree.costs.resize(metrics, CostColumns(tree.costs.front()));
    rows_ = tree.size() - 1;
}

void ThreadBlocks::readCosts(Cells& cells) {
    const NodeId node = takeNode(cells);
    if (cells.isFlawed())
        return;
    section_.tree.marks[node] |= cells.bits(kMarkLetters);
    addedSelf_.resize(section_.tree.costs.size());
    for (const std::size_t metric : header_.places) {
        if (const Cost cost = cells.number(); cost != 0) {
            addedSelf_[metric].resize(section_.tree.size());
            addTo(addedSelf_[metric][node], cost);
        }
    }
}

void ThreadBlocks::readSpread(Cells& cells) {
    const NodeId node = takeNode(cells);
    if (header_.listedPlace() != 0)
        return;
    section_.tree.spreads.resize(section_.tree.size());
    while (!cells.atEnd()) {
        const Cost length = cells.number();
        const Count calls = cells.number();
        if (cells.check(length >= 0 && calls > 0) && !cells.isFlawed())
            section_.tree.spreads[node].add(length, calls);
    }
}

void ThreadBlocks::readSitePath(Cells& cells) {
    SitePaths& paths = section_.sitePaths;
    const CallTree& tree = section_.tree;
    const SiteId site = tables_.takeSite(cells);
    const std::size_t back = cells.below(paths.size() + 1, 1);
    Cost node = above_.node;
    addTo(node, cells.number(1));
    if (!cells.check(tree.size() > 1))
        return;
    // A damaged line still takes its place, since later ones count back past it.
    node = cells.check(node > kRoot && node < tree.size()) ? node : 1;
    above_.node = node;
    const SitePathId caller = paths.size() - back;
    paths.caller.push_back(back > 0 && cells.check(paths.node[caller] == tree.parent[node]) ? caller : kNoSitePath);
    paths.site.push_back(site);
    paths.node.push_back(node);
    paths.self.resize(tree.costs.size());
    for (std::vector<Cost>& self : paths.self)
        self.push_back(0);
    for (const std::size_t metric : header_.places)
        paths.self[metric].back() = cells.number();
}

void ThreadBlocks::readSample(Cells& cells) {
    Samples& samples = section_.samples;
    const bool hasTime = !cells.skip("?");
    if (hasTime)
        addTo(above_.time, cells.number());
    const Time time = hasTime ? above_.time : kUnknown;
    const NodeId node = takeNode(cells);
    const std::size_t path = cells.below(section_.sitePaths.size() + 1);
    if (!cells.skip(""))
        above_.labels = tables_.takeLabels(cells);
    for (Cost& weight : above_.weights)
        weight = cells.number(weight);
    if (!cells.check(samples.size() == 0 || samples.time[samples.size() - 1] <= time) || cells.isFlawed())
        return;
    samples.time.append(time);
    samples.stack.push_back(path > 0 ? StackEnd::atSitePath(path - 1) : StackEnd::atNode(node));
    samples.labels.append(above_.labels);
    samples.weights.resize(section_.tree.costs.size());
    for (std::size_t index = 0; index < above_.weights.size(); ++index)
        samples.weights[header_.places[index]].append(above_.weights[index]);
}

TimeRange ThreadBlocks::takeRange(Cells& cells) {
    addTo(above_.time, cells.number());
    TimeRange range{above_.time, above_.time};
    if (const Time length = cells.number(); cells.check(length >= 0))
        addTo(range.end, length);
    return range;
}

std::optional<Span> ThreadBlocks::takeSpan(Cells& cells) {
    const TimeRange range = takeRange(cells);
    const NodeId node = takeNode(cells);
    return cells.check(node != kRoot) && !cells.isFlawed() ? std::optional(Span{range.start, range.end, node})
                                                           : std::nullopt;
}

void ThreadBlocks::readSpan(Cells& cells) {
    if (const std::optional<Span> span = takeSpan(cells)) {
        std::vector<std::vector<Span>>& levels = section_.spans.byDepth;
        const std::size_t depth = section_.tree.depth[span->node];
        levels.resize(std::max(levels.size(), depth));
        levels[depth - 1].push_back(*span);
    }
}

void ThreadBlocks::readSlowestCall(Cells& cells) {
    if (const std::optional<Span> span = takeSpan(cells)) {
        const Time inProbes = cells.number();
        if (cells.check(inProbes >= 0 && inProbes <= span->length()))
            section_.slowestCalls.push_back({*span, inProbes});
    }
}

void ThreadBlocks::readRunning(Cells& cells) {
    if (const TimeRange range = takeRange(cells); !cells.isFlawed())
        section_.running.push_back(range);
}

void ThreadBlocks::finish() {
    finishNodes();
    CallTree& tree = section_.tree;
    for (std::size_t metric = 0; metric < addedSelf_.size(); ++metric) {
        std::vector<Cost>& added = addedSelf_[metric];
        for (NodeId node = 0; node < added.size(); ++node)
            addTo(tree.costs[metric].self[node], added[node]);
        for (NodeId node = added.size(); node-- > kRoot;) {
            addTo(tree.costs[metric].total[node], added[node]);
            if (node != kRoot)
                addTo(added[tree.parent[node]], added[node]);
        }
    }
    const auto putInOrder = [](auto& ranges) {
        const auto start = [](const auto& range) { return range.start; };
        if (!std::ranges::is_sorted(ranges, {}, start))
            std::ranges::stable_sort(ranges, {}, start);
    };
    std::ranges::for_each(section_.spans.byDepth, putInOrder);
    putInOrder(section_.slowestCalls);
    putInOrder(section_.running);
}

} // namespace capview::cap
