#include "app/recorder/host/summary.h"

#include <iomanip>
#include <sstream>

namespace capview::recorder {

std::string Summary::packed() const {
    std::ostringstream out;
    out << seen << ' ' << processes << ' ' << threads << ' ' << paths << ' ' << othersLiveOn;
    for (const auto* texts : {&modules, &notices, &errors}) {
        out << ' ' << texts->size();
        for (const std::string& text : *texts)
            out << ' ' << std::quoted(text);
    }
    return out.str();
}

Summary Summary::unpacked(const std::string& bytes) {
    Summary summary;
    std::istringstream in(bytes);
    in >> summary.seen >> summary.processes >> summary.threads >> summary.paths >> summary.othersLiveOn;
    for (auto* texts : {&summary.modules, &summary.notices, &summary.errors}) {
        std::size_t count = 0;
        in >> count;
        for (std::string text; count > 0 && in >> std::quoted(text); --count)
            texts->insert(text);
    }
    return summary;
}

} // namespace capview::recorder
