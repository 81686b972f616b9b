#include "model/formats/printed_reports.h"

#include "model/io/scan.h"

namespace capview {

void addUnlisted(GraphBuilder& builder, FunctionTable& functions, std::size_t metric, const ModuleCosts& modules,
                 Cost total) {
    const CallGraph& rows = builder.rows();
    std::map<std::string_view, Cost> listed;
    Cost all = 0;
    for (GraphRow row = 0; row < rows.size(); ++row) {
        addTo(listed[functions.module(rows.function[row])], rows.costs[metric].self[row]);
        addTo(all, rows.costs[metric].self[row]);
    }
    const auto addRest = [&](std::string_view module, Cost whole, Cost part) {
        if (whole <= part)
            return;
        addTo(whole, -part);
        builder.addSelf(builder.row(functions.intern(module, kNotListedName)), metric, whole);
        addTo(all, whole);
    };
    for (const auto& [module, cost] : modules)
        addRest(module, cost, listed[module]);
    addRest({}, total, all);
}

FunctionId DistinctFunctions::add(std::string_view module, std::string_view name, std::string_view file) {
    const FunctionId first = functions_.intern(module, name, file);
    const int use = ++uses_[first];
    return use == 1 ? first : functions_.intern(module, std::string(name) + " #" + std::to_string(use), file);
}

bool PrintedLines::next(std::string_view& line) {
    text_.clear();
    for (std::string_view rest; text_.empty() && lines_.next(rest);) {
        for (bool followsBlank = false; !rest.empty();) {
            if (skipPrefix(rest, "\u00a0") || skipPrefix(rest, " ") || skipPrefix(rest, "\t") ||
                skipPrefix(rest, "\f")) {
                followsBlank = !text_.empty();
                continue;
            }
            if (std::exchange(followsBlank, false))
                text_ += ' ';
            text_ += rest.front();
            rest.remove_prefix(1);
        }
    }
    line = text_;
    return !line.empty();
}

bool hasPrintedLine(std::string_view head, std::string_view hint,
                    const std::function<bool(std::string_view)>& matches) {
    LineReader lines(head);
    for (std::string_view line; lines.next(line);)
        if (contains(line, hint))
            if (PrintedLines printed{LineReader(line)}; printed.next(line) && matches(line))
                return true;
    return false;
}

} // namespace capview
