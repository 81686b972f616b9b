#pragma once

#include "model/code/debug_info.h"
#include "model/code/disassembly.h"
#include "model/code/source_files.h"
#include "model/profile/graph_sites.h"

namespace capview {

/// What its binary says of a function.
struct FunctionCode {
    struct Step : code::Instruction {
        code::SourceFrames frames;
        std::string targetName; ///< Readable. Only for a call or a jump that leaves the function.
    };

    std::vector<Step> steps; ///< By address. For a function that was inlined, those of its hosts.
    std::string trouble;     ///< A sentence that says why there are none.
    std::shared_ptr<const void> owner;

    /// The instruction that holds an address, or null.
    const Step* at(code::Address address) const;
};

/// Finds the binaries and sources of one profile, and keeps the binaries open. Safe on any thread.
class CodeFinder {
public:
    /// `folders` are where the user keeps sources.
    CodeFinder(SharedProfile profile, const QStringList& folders);

    const SharedProfile& profile() const { return profile_; }
    const code::SourceFiles& sources() const { return sources_; }

    /// The code around the addresses of `sites` or, if these have none, that of the function's name. It never comes
    /// from another build than the one that ran.
    FunctionCode codeOf(FunctionId function, const FunctionSites& sites);

    /// What a source file that changed at that time is newer than, as `the profile`; empty if it is old enough.
    std::string olderThanSource(FunctionId function, const QDateTime& changed) const;

private:
    struct Opened;
    /// Throws an `Error` that says why there is none.
    std::shared_ptr<Opened> open(const ModuleFile& module);

    SharedProfile profile_;
    code::SourceFiles sources_;
    QDateTime saved_; ///< When the latest of the profile's files was; invalid for a pipe.
    std::mutex reading_;
    std::map<const ModuleFile*, std::shared_ptr<Opened>> opened_;
};

} // namespace capview
