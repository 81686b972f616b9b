#include "tests/bench/callgrind_input.h"

#include <array>
#include <cstdint>
#include <numeric>
#include <ostream>
#include <random>
#include <vector>

namespace capview::bench {
namespace {

constexpr std::size_t kChildren = 4, kRings = 6, kCostLines = 8, kFunctionsPerFile = 50;

class CycleWriter {
public:
    CycleWriter(std::ostream& out, std::size_t functions, unsigned seed)
        : out_(out), random_(seed), lineCost_(functions), total_(functions), isNamed_(functions),
          isFileNamed_(functions / kFunctionsPerFile + 1) {
        // The cost comes down a tree from the first function.
        for (std::size_t function = functions; function-- > 0;) {
            lineCost_[function] = 1 + 20'000 / (1 + random_() % 2000);
            total_[function] += lineCost_[function] * kCostLines;
            if (function > 0)
                total_[(function - 1) / kChildren] += total_[function];
        }
        // Each ring leads once through the cycle's members in a random order, and returns all the cost that it takes.
        for (std::vector<std::size_t>& next : rings_) {
            next.resize(functions * 9 / 10);
            std::iota(next.begin(), next.end(), 0);
            for (std::size_t last = next.size(); last-- > 2;)
                std::swap(next[last], next[1 + random_() % (last - 1)]);
        }
    }

    void write() {
        out_ << "# callgrind format\nversion: 1\ncreator: capview-bench\ncmd: ./cycle\npositions: line\nevents: Ir\n";
        out_ << "\nob=(1) /opt/bench/cycle\n";
        for (std::size_t function = 0; function < total_.size(); ++function)
            writeFunction(function);
        out_ << "\ntotals: " << (total_.empty() ? 0 : total_.front()) << '\n';
    }

private:
    void writeName(const char* fileKey, const char* functionKey, std::size_t function) {
        const std::size_t file = function / kFunctionsPerFile;
        out_ << fileKey << '(' << file + 1 << ')';
        if (!isFileNamed_[file])
            out_ << " /src/unit" << file << ".cpp";
        out_ << '\n' << functionKey << '(' << function + 1 << ')';
        if (!isNamed_[function])
            out_ << " app::Unit" << file << "::step" << function << "(Context const&, int)";
        out_ << '\n';
        isFileNamed_[file] = isNamed_[function] = true;
    }

    void writeCall(std::size_t callee, std::uint64_t cost) {
        writeName("cfi=", "cfn=", callee);
        out_ << "calls=" << 1 + random_() % 100 << " 10\n+1 " << cost << '\n';
    }

    void writeFunction(std::size_t function) {
        out_ << '\n';
        writeName("fl=", "fn=", function);
        for (std::size_t line = 0; line < kCostLines; ++line)
            out_ << (line == 0 ? "10 " : "+1 ") << lineCost_[function] << '\n';
        for (std::size_t child = function * kChildren + 1; child <= (function + 1) * kChildren; ++child)
            if (child < total_.size())
                writeCall(child, total_[child]);
        for (std::size_t ring = 0; ring < kRings; ++ring)
            if (function > 0 && function < rings_[ring].size())
                writeCall(rings_[ring][function], 10 << ring);
    }

    std::ostream& out_;
    std::mt19937 random_;
    std::vector<std::uint64_t> lineCost_, total_;
    std::array<std::vector<std::size_t>, kRings> rings_;
    std::vector<bool> isNamed_, isFileNamed_;
};

} // namespace

void writeCallgrindCycle(std::ostream& out, std::size_t functions, unsigned seed) {
    CycleWriter(out, functions, seed).write();
}

} // namespace capview::bench
