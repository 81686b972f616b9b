#pragma once

#include "model/profile/function_table.h"

#include <string>

/// Tells the well-known functions of systems and runtimes by their names.
namespace capview {

class KnownName {
public:
    explicit KnownName(std::string_view readableName);

    /// Whether it is one of `names`, which blanks separate. One that ends in `*` is a prefix.
    bool isIn(std::string_view names) const;

    bool hasScope() const { return word_.find('.') != std::string::npos; }

private:
    std::string word_; ///< Without arguments, and without what libraries, linkers and interpreters add.
};

/// Whether its name is only where it lies, as in `libz.so+0x1f40`.
bool isNamedByAddress(std::string_view name);

} // namespace capview
