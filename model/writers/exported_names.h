#pragma once

#include "model/profile/id_map.h"
#include "model/query/slice.h"

#include <functional>

namespace capview {

/// Readable names for a format that would take some of a slice's functions for one. Only those get more than their
/// name: `init (util.c:12)`, `init (libz.so)`, or at worst `init #2`.
class ExportedNames {
public:
    /// `identityOf` gives all that the format knows a function by, ending in its name.
    ExportedNames(const Slice& slice, const std::function<std::string(FunctionId)>& identityOf);

    std::string_view of(FunctionId function) const;

private:
    const FunctionTable& names_;
    IdMap<FunctionId, std::string> longer_;
};

} // namespace capview
