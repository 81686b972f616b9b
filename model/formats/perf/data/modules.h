#pragma once

#include "model/code/unwinder.h"
#include "model/formats/perf/data/header.h"

#include <tuple>

namespace capview::perf {

/// A file that held sampled code, or what stands in for one.
struct Module {
    enum class Kind { Unknown, File, Vdso, Jit, Kernel, KernelModule, KernelProgram };
    /// How the kernel told files apart, where it gave no build id.
    struct Inode {
        std::uint64_t device = 0, number = 0, generation = 0;
        auto operator<=>(const Inode&) const = default;
    };

    Kind kind = Kind::Unknown;
    std::string path, buildId;
    Inode inode;
    std::int32_t process = 0; ///< The first that used it.

    bool wasLookedFor = false;
    std::unique_ptr<code::Binary> binary; ///< Null if the file that ran is gone.
    std::unique_ptr<code::UnwindTables> unwindTables;
};

using LocationId = std::uint32_t;

/// An instruction, the same in all processes.
struct Location {
    Module* module;
    code::Address address; ///< As the binary has it; without one, an offset in the file or an address in memory.
    bool hasLookedForRule = false;
    std::unique_ptr<code::UnwindRule> rule;
};

/// All the modules of a recording, and the locations in them that samples have met.
class Modules {
public:
    /// Stands at the outer end of a stack that does not reach its thread's first function.
    static constexpr LocationId kCutOff = 0;
    /// Any address outside all modules.
    static constexpr LocationId kNowhere = 1;

    /// `isLive` if the recorded processes may still be running.
    Modules(const Header& header, bool isLive);

    Module& add(Module::Kind kind, std::string_view path, std::int32_t process, std::string_view buildId = {},
                Module::Inode inode = {});
    /// The first location in a module opens its binary.
    LocationId locate(Module& module, std::uint64_t offset);
    /// Null if there is none.
    const code::UnwindRule* ruleAt(LocationId location, const code::Processor& processor);

    const std::vector<Location>& locations() const { return locations_; }
    /// Whether the recording is of the kernel that is running now.
    bool isOfThisKernel(const Module& kernel) const;

private:
    struct Place {
        const Module* module;
        std::uint64_t offset;
        bool operator==(const Place&) const = default;
    };
    struct PlaceHash {
        std::size_t operator()(const Place& place) const {
            return Scramble()(Scramble()(reinterpret_cast<std::uintptr_t>(place.module)) + place.offset);
        }
    };

    void findBinary(Module& module) const;
    bool seemsUnchanged(const Module& module, const std::string& path) const;

    const Header& header_;
    bool isLive_;
    std::map<std::tuple<Module::Kind, std::string, std::string, Module::Inode>, Module> modules_;
    std::vector<Location> locations_;
    IdMap<Place, LocationId, PlaceHash> locationIds_;
};

} // namespace capview::perf
