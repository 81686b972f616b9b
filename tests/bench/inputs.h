#pragma once

#include <ostream>
#include <span>
#include <string_view>

namespace capview::bench {

/// A made-up profile, the same on every machine for the same seed.
struct NamedInput {
    std::string_view name, description;
    std::size_t size; ///< The usual number of its rows, samples or events.
    void (*write)(std::ostream& out, std::size_t size, unsigned seed);
};

std::span<const NamedInput> namedInputs();

/// False if no input has that name. A size of 0 stands for the usual one.
bool writeInput(std::ostream& out, std::string_view name, std::size_t size = 0, unsigned seed = 1);

} // namespace capview::bench
