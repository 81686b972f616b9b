#pragma once

#include "app/recorder/shared/segment.h"

#include <map>

namespace capview::recorder {

/// Hands out the plans for patching modules. Each is looked up once in a run, however many processes load its module.
class Plans {
public:
    /// A file in memory; none if the module's file cannot be read, or is no longer the one that was loaded.
    Descriptor fileFor(const Segment& segment, std::uint64_t module);

private:
    std::map<std::pair<std::string, std::uint64_t>, std::string> known_;
};

} // namespace capview::recorder
