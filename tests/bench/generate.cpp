// Writes one of the benchmark's inputs to standard output.

#include "tests/bench/inputs.h"

#include <iostream>

int main(int argc, char** argv) {
    using namespace capview::bench;
    std::ios::sync_with_stdio(false);
    const auto number = [&](int index, unsigned long usual) {
        return index < argc ? std::strtoul(argv[index], nullptr, 10) : usual;
    };
    if (argc > 1 && writeInput(std::cout, argv[1], number(2, 0), number(3, 1)))
        return std::cout.flush() ? 0 : 1;
    std::cerr << "Usage: bench_generate NAME [SIZE [SEED]] >FILE\n";
    for (const NamedInput& input : namedInputs())
        std::cerr << "  " << input.name << ": " << input.description << " (" << input.size << ")\n";
    return 2;
}
