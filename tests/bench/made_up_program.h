#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace capview::bench {

/// Functions that call each other, a few of them often and most of them seldom.
class MadeUpProgram {
public:
    enum class Names { Plain, Mangled, Templates };
    using Stack = std::vector<std::uint32_t>;

    MadeUpProgram(std::size_t functions, Names names, unsigned seed) : random_(seed) {
        for (std::size_t function = 0; function < functions; ++function) {
            names_.push_back(makeName(function, names));
            modules_.push_back("lib" + word() + ".so");
            for (std::size_t callee = 0; callee < kCallees; ++callee)
                callees_.push_back(below(functions));
        }
    }

    std::size_t size() const { return names_.size(); }
    const std::string& name(std::size_t function) const { return names_[function]; }
    const std::string& module(std::size_t function) const { return modules_[function]; }
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

    /// From 6 to 35 calls, outermost first.
    Stack stack() {
        Stack calls{0};
        for (std::size_t depth = 6 + below(30); calls.size() < depth;)
            calls.push_back(callees_[calls.back() * kCallees + (below(100) < 88 ? 0 : below(kCallees))]);
        return calls;
    }

private:
    static constexpr std::size_t kCallees = 4;

    std::string word() {
        static constexpr const char* kWords[] = {"parse", "render", "store", "index",  "query", "merge",
                                                 "flush", "scan",   "route", "encode", "cache", "layout"};
        return kWords[below(std::size(kWords))];
    }

    std::string makeName(std::size_t function, Names names) {
        const std::string scope = word();
        const std::string name = word() + "_item" + std::to_string(function);
        if (names == Names::Mangled)
            return "_ZN4shop" + std::to_string(scope.size()) + scope + std::to_string(name.size()) + name + "ERKSsi";
        std::string text = scope + "::" + name;
        for (std::uint64_t level = names == Names::Templates ? 5 + below(20) : 0; level > 0; --level)
            text.insert(0, "std::" + word() + "<").append(", std::allocator<char> >");
        return text;
    }

    std::mt19937_64 random_;
    std::vector<std::string> names_, modules_;
    Stack callees_;
};

} // namespace capview::bench
