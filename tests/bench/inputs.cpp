#include "tests/bench/inputs.h"

#include "tests/bench/callgrind_input.h"
#include "tests/bench/made_up_program.h"

#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <cinttypes>
#include <cstdarg>
#include <ranges>
#include <utility>

namespace capview::bench {
namespace {

using Names = MadeUpProgram::Names;

[[gnu::format(printf, 2, 3)]] void print(std::ostream& out, const char* format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    out.write(text, std::min<int>(std::vsnprintf(text, sizeof text, format, values), sizeof text - 1));
    va_end(values);
}

/// A tree in pre-order whose totals add up.
struct Tree {
    std::vector<std::uint32_t> depth;
    std::vector<std::uint64_t> self, total;

    template <typename NextDepth>
    Tree(std::size_t size, MadeUpProgram& program, NextDepth nextDepth) : total(size) {
        for (std::size_t node = 0; node < size; ++node) {
            depth.push_back(node == 0 ? 0 : nextDepth(depth.back()));
            self.push_back(1000 + program.below(std::uint64_t{1000} << program.below(12)));
        }
        std::vector<std::uint64_t> below(size + 1);
        for (std::size_t node = size; node-- > 0;) {
            total[node] = self[node] + std::exchange(below[depth[node] + 1], 0);
            below[depth[node]] += total[node];
        }
    }
};

/// Some 40 calls deep at most, with a few callees for each call.
Tree bushyTree(std::size_t size, MadeUpProgram& program) {
    return {size, program, [&](std::uint32_t depth) -> std::uint32_t {
                return program.below(60) >= depth ? depth + 1 : depth - program.below(std::min(depth, 4U));
            }};
}

void writeCapThread(std::ostream& out, std::size_t number, const Tree& tree, MadeUpProgram& program) {
    print(out, "T h r e a d  #%zu:   (pid|tid=0x1|0x%zx   Client:pid|tid=0x0|0x0)\n", number, number);
    out << "   --- Rtn + Callees ---    --- Rtn - Callees ---\n"
           "Depth\tRoutine\tCalls\tTot Time\tTime/Call\tTot Time\tTime/Call\tFirst Time\tMin Time\tMax Time\n\n";
    for (std::size_t node = 0; node < tree.depth.size(); ++node) {
        // A prime step keeps near rows, and so siblings, apart.
        const std::size_t function = node * 7919 % program.size();
        const std::uint64_t calls = 1 + program.below(50), mean = tree.total[node] / calls;
        print(out, "%3u\t%s:%s\t%" PRIu64, tree.depth[node], program.module(function).c_str(),
              program.name(function).c_str(), calls);
        for (const std::uint64_t time : {tree.total[node], mean, tree.self[node], tree.self[node] / calls, mean})
            print(out, "\t%" PRIu64 ".%03" PRIu64, time / 1000, time % 1000);
        for (const std::uint64_t time : {mean - mean / 4, mean + mean / 4})
            calls == 1 ? print(out, "\tn/a") : print(out, "\t%" PRIu64 ".%03" PRIu64, time / 1000, time % 1000);
        out << '\n';
    }
    out << '\n';
}

template <typename MakeTree>
void writeCap(std::ostream& out, std::size_t threads, MadeUpProgram program, MakeTree makeTree) {
    out << "Call Profile of shop  -  03/04/2026  05:06:07\n\nAll times are in microseconds.\n\n";
    for (std::size_t thread = 1; thread <= threads; ++thread)
        writeCapThread(out, thread, makeTree(program), program);
    out << "<<<< END OF LISTINGS >>>>\n";
}

void cap(std::ostream& out, std::size_t size, unsigned seed) {
    writeCap(out, 1, {std::min<std::size_t>(size / 4 + 1, 100'000), Names::Mangled, seed},
             [&](MadeUpProgram& program) { return bushyTree(size, program); });
}

void capDeep(std::ostream& out, std::size_t size, unsigned seed) {
    writeCap(out, 1, {1000, Names::Mangled, seed},
             [&](MadeUpProgram& program) { return Tree(size, program, [](auto depth) { return depth + 1; }); });
}

void capWide(std::ostream& out, std::size_t size, unsigned seed) {
    writeCap(out, 1, {size, Names::Mangled, seed},
             [&](MadeUpProgram& program) { return Tree(size, program, [](auto) { return 1; }); });
}

void capThreads(std::ostream& out, std::size_t size, unsigned seed) {
    writeCap(out, size, {1000, Names::Mangled, seed}, [](MadeUpProgram& program) { return bushyTree(100, program); });
}

void writeFolded(std::ostream& out, MadeUpProgram& program, const MadeUpProgram::Stack& stack) {
    const char* separator = "";
    for (const std::uint32_t function : stack)
        out << std::exchange(separator, ";") << program.name(function);
    out << ' ' << 1 + program.below(100) << '\n';
}

void folded(std::ostream& out, std::size_t size, unsigned seed) {
    MadeUpProgram program(20'000, Names::Plain, seed);
    std::vector<MadeUpProgram::Stack> stacks(size);
    std::ranges::generate(stacks, [&] { return program.stack(); });
    std::ranges::sort(stacks);
    for (const MadeUpProgram::Stack& stack : stacks)
        writeFolded(out, program, stack);
}

template <Names kNames>
void foldedUnsorted(std::ostream& out, std::size_t size, unsigned seed) {
    MadeUpProgram program(20'000, kNames, seed);
    for (std::size_t line = 0; line < size; ++line)
        writeFolded(out, program, program.stack());
}

void perfScript(std::ostream& out, std::size_t size, unsigned seed) {
    MadeUpProgram program(20'000, Names::Plain, seed);
    for (std::size_t sample = 0; sample < size; ++sample) {
        print(out, "shop %7" PRIu64 " %5zu.%06zu: %10" PRIu64 " cycles:u: \n", 4000 + program.below(8),
              1000 + sample / 1000, sample % 1000 * 1000, 900'000 + program.below(200'000));
        const MadeUpProgram::Stack stack = program.stack();
        for (const std::uint32_t function : std::views::reverse(stack)) {
            const std::uint64_t offset = program.below(256);
            print(out, "\t%16" PRIx64 " %s+0x%" PRIx64 " (/usr/lib/%s)\n", 0x7f0000400000 + function * 256 + offset,
                  program.name(function).c_str(), offset, program.module(function).c_str());
        }
        out << '\n';
    }
}

void pprof(std::ostream& out, std::size_t size, unsigned seed) {
    MadeUpProgram program(20'000, Names::Plain, seed);
    std::string bytes;
    protozero::pbf_writer profile(bytes);
    const auto addNumbers = [](protozero::pbf_writer& parent, int tag, std::initializer_list<std::uint64_t> numbers) {
        protozero::pbf_writer message(parent, tag);
        int field = 0;
        for (const std::uint64_t number : numbers)
            message.add_uint64(++field, number);
    };
    const std::vector<std::string> words{"", "samples", "count", "cpu", "nanoseconds"};
    addNumbers(profile, 1, {1, 2});
    addNumbers(profile, 1, {3, 4});
    for (std::size_t index = 0; index < size; ++index) {
        MadeUpProgram::Stack stack = program.stack();
        for (std::uint32_t& function : stack)
            ++function;
        const std::uint64_t count = 1 + program.below(5), values[] = {count, count * 10'000'000};
        protozero::pbf_writer sample(profile, 2);
        sample.add_packed_uint32(1, stack.rbegin(), stack.rend());
        sample.add_packed_uint64(2, std::begin(values), std::end(values));
    }
    for (std::uint64_t id = 1; id <= program.size(); ++id) {
        addNumbers(profile, 5, {id, words.size() + id - 1});
        protozero::pbf_writer location(profile, 4);
        location.add_uint64(1, id);
        addNumbers(location, 4, {id, 1 + program.below(900)});
    }
    for (const std::string& word : words)
        profile.add_string(6, word);
    for (std::size_t function = 0; function < program.size(); ++function)
        profile.add_string(6, program.name(function));
    out << bytes;
}

void trace(std::ostream& out, std::size_t size, unsigned seed) {
    constexpr std::size_t kThreads = 4;
    MadeUpProgram program(5000, Names::Plain, seed);
    out << "{\"traceEvents\":[";
    const char* separator = "\n";
    for (std::size_t thread = 1; thread <= kThreads; ++thread) {
        const Tree tree = bushyTree(size / kThreads, program);
        std::vector<std::uint64_t> nextStart(tree.depth.size() + 1, 1'000'000'000);
        for (std::size_t node = 0; node < tree.depth.size(); ++node) {
            const std::uint64_t start = nextStart[tree.depth[node]], length = tree.total[node];
            nextStart[tree.depth[node]] += length;
            nextStart[tree.depth[node] + 1] = start;
            print(out,
                  R"(%s{"ph":"X","cat":"shop","name":"%s","pid":1,"tid":%zu,"ts":%)" PRIu64 ".%03" PRIu64
                  R"(,"dur":%)" PRIu64 ".%03" PRIu64 R"(,"args":{}})",
                  std::exchange(separator, ",\n"), program.name(program.below(program.size())).c_str(), thread,
                  start / 1000, start % 1000, length / 1000, length % 1000);
        }
    }
    out << "\n]}\n";
}

void bpftrace(std::ostream& out, std::size_t size, unsigned seed) {
    MadeUpProgram program(20'000, Names::Plain, seed);
    for (std::size_t entry = 0; entry < size; ++entry) {
        out << "@[\n";
        const MadeUpProgram::Stack stack = program.stack();
        for (const std::uint32_t function : std::views::reverse(stack))
            out << "    " << program.name(function) << '+' << program.below(900) << '\n';
        out << ", shop" << program.below(8) << "]: " << 1 + program.below(50) << '\n';
    }
}

void firefox(std::ostream& out, std::size_t size, unsigned seed) {
    constexpr std::size_t kThreads = 4;
    MadeUpProgram program(20'000, Names::Plain, seed);
    const auto column = [&](const char* before, std::size_t rows, const auto& cell) {
        out << before << '[';
        for (std::size_t row = 0; row < rows; ++row)
            out << (row ? "," : "") << cell(row);
        out << ']';
    };
    const auto same = [](std::size_t row) { return row; };
    out << R"({"meta":{"preprocessedProfileVersion":55,"interval":1,"sampleUnits":{"threadCPUDelta":"µs"}},"threads":[)";
    for (std::size_t thread = 0; thread < kThreads; ++thread) {
        const Tree tree = bushyTree(size / kThreads / 4, program);
        std::vector<std::string> callers{"null"};
        out << (thread ? "," : "") << R"({"name":"shop","pid":"1","tid":)" << thread + 1;
        column(R"(,"stringArray":)", program.size(), [&](std::size_t row) { return '"' + program.name(row) + '"'; });
        column(R"(,"funcTable":{"name":)", program.size(), same);
        column(R"(},"frameTable":{"func":)", program.size(), same);
        column(R"(},"stackTable":{"frame":)", tree.depth.size(),
               [&](std::size_t) { return program.below(program.size()); });
        column(R"(,"prefix":)", tree.depth.size(), [&](std::size_t row) {
            callers.resize(tree.depth[row] + 1);
            callers.push_back(std::to_string(row));
            return callers[tree.depth[row]];
        });
        column(R"(},"samples":{"stack":)", size / kThreads,
               [&](std::size_t) { return program.below(tree.depth.size()); });
        column(R"(,"timeDeltas":)", size / kThreads,
               [&](std::size_t) { return "1.00" + std::to_string(program.below(9999)); });
        column(R"(,"threadCPUDelta":)", size / kThreads, [&](std::size_t) { return program.below(1000); });
        out << "}}";
    }
    out << "]}\n";
}

constexpr NamedInput kInputs[] = {
    {"bpftrace", "a map of bpftrace: stacks", 160'000, bpftrace},
    {"firefox", "a processed Firefox profile of 4 threads: samples", 2'000'000, firefox},
    {"callgrind-cycle", "callgrind, mostly one cycle: functions", 100'000, writeCallgrindCycle},
    {"cap", "a CAP dump: nodes, of up to 100,000 functions", 2'000'000, cap},
    {"cap-deep", "a CAP dump: nested calls", 1'000'000, capDeep},
    {"cap-wide", "a CAP dump: callees of one function", 1'000'000, capWide},
    {"cap-threads", "a CAP dump: threads of 100 nodes", 10'000, capThreads},
    {"folded", "folded stacks, sorted: lines", 160'000, folded},
    {"folded-unsorted", "folded stacks: lines", 160'000, foldedUnsorted<Names::Plain>},
    {"folded-templates", "folded stacks with long template names: lines", 8000, foldedUnsorted<Names::Templates>},
    {"perf-script", "perf script text of 8 threads: samples", 90'000, perfScript},
    {"pprof", "pprof, not compressed: samples", 300'000, pprof},
    {"trace", "Chrome trace events of 4 threads: spans", 1'000'000, trace},
};

} // namespace

std::span<const NamedInput> namedInputs() {
    return kInputs;
}

bool writeInput(std::ostream& out, std::string_view name, std::size_t size, unsigned seed) {
    const auto input = std::ranges::find(kInputs, name, &NamedInput::name);
    if (input == std::end(kInputs))
        return false;
    input->write(out, size > 0 ? size : input->size, seed);
    return true;
}

} // namespace capview::bench
