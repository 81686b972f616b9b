#include "model/code/debug_info.h"

#include "model/base/progress.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace capview::code {
namespace {

/// Deeper entries are passed over, so that a damaged file cannot exhaust the stack.
constexpr int kDeepestEntry = 500;

const char* textOf(Dwarf_Die* entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

std::uint32_t numberOf(Dwarf_Die* entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value);
    return static_cast<std::uint32_t>(value);
}

/// The entry that this one is an instance or the definition of; itself if there is none.
Dwarf_Die originOf(Dwarf_Die entry, std::initializer_list<unsigned> links) {
    constexpr int kMostLinks = 8;
    Dwarf_Attribute attribute;
    for (const unsigned link : links)
        for (int count = 0; count < kMostLinks && dwarf_formref_die(dwarf_attr(&entry, link, &attribute), &entry);)
            ++count;
    return entry;
}

bool isScope(int tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_module;
}

template <typename Visit>
void forEachChild(Dwarf_Die* parent, Visit visit) {
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
        visit(child);
}

} // namespace

class DebugInfo::Reader {
public:
    explicit Reader(const ElfFile& file) : dwarf_(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr)) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { dwarf_end(dwarf_); }

    std::vector<SourceFrames> framesAt(std::span<const Address> addresses) {
        addresses_ = addresses;
        frames_.assign(addresses.size(), {});
        Dwarf_Die unit;
        for (Dwarf_CU* at = nullptr; dwarf_get_units(dwarf_, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
            stopIfCancelled();
            wanted_.clear();
            forEachAddressIn(&unit, [&](std::size_t index) {
                if (frames_[index].empty())
                    wanted_.push_back(index);
            });
            if (wanted_.empty())
                continue;
            // With -gsplit-dwarf, only the lines stay in the binary.
            Dwarf_Die split{};
            dwarf_cu_info(at, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
            readUnit(&unit, split.addr ? &split : &unit);
        }
        return std::move(frames_);
    }

private:
    template <typename Visit>
    void forEachAddressIn(Dwarf_Die* entry, Visit visit) {
        Dwarf_Addr base = 0, start = 0, end = 0;
        for (std::ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
            // Linkers put the code that they drop at 0 or 1.
            for (auto found = std::ranges::lower_bound(addresses_, start);
                 start > 1 && found != addresses_.end() && *found < end; ++found)
                visit(found - addresses_.begin());
    }

    void readUnit(Dwarf_Die* unit, Dwarf_Die* entries) {
        const char* folder = textOf(unit, DW_AT_comp_dir);
        folder_ = folder ? folder : "";
        const auto isMissing = [&](std::size_t index) { return frames_[index].empty(); };
        findFunctions(entries, false, 0);
        if (std::ranges::any_of(wanted_, isMissing))
            findFunctions(entries, true, 0);
        for (const std::size_t index : wanted_) {
            if (isMissing(index))
                frames_[index].emplace_back();
            int line = 0;
            if (Dwarf_Line* row = dwarf_getsrc_die(unit, addresses_[index]); dwarf_lineno(row, &line) == 0) {
                frames_[index].back().file = pathOf(dwarf_linesrc(row, nullptr, nullptr));
                frames_[index].back().line = line;
            }
        }
    }

    /// GCC puts the code of a lambda inside the function that defines it, which only a thorough search enters.
    void findFunctions(Dwarf_Die* parent, bool isThorough, int depth) {
        if (depth > kDeepestEntry)
            return;
        forEachChild(parent, [&](Dwarf_Die entry) {
            const int tag = dwarf_tag(&entry);
            if (tag == DW_TAG_subprogram && addFrames(&entry, 0))
                findInlined(&entry, 1, depth);
            if (tag == DW_TAG_namespace || tag == DW_TAG_module ||
                (isThorough && (isScope(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)))
                findFunctions(&entry, isThorough, depth + 1);
        });
    }

    void findInlined(Dwarf_Die* parent, std::size_t callers, int depth) {
        if (depth > kDeepestEntry)
            return;
        forEachChild(parent, [&](Dwarf_Die entry) {
            const int tag = dwarf_tag(&entry);
            if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
                findInlined(&entry, callers, depth + 1);
            else if (tag == DW_TAG_inlined_subroutine && addFrames(&entry, callers))
                findInlined(&entry, callers + 1, depth + 1);
        });
    }

    /// Adds the entry's function to those of its addresses that have so many frames. Returns whether there were any.
    bool addFrames(Dwarf_Die* entry, std::size_t callers) {
        const SourceFunction* function = nullptr;
        SourceFrame call;
        forEachAddressIn(entry, [&](std::size_t index) {
            SourceFrames& frames = frames_[index];
            if (frames.size() != callers)
                return;
            if (!function) {
                function = &functionOf(*entry);
                call = {nullptr, fileOf(entry, DW_AT_call_file), numberOf(entry, DW_AT_call_line)};
            }
            if (callers > 0)
                frames.back() = {frames.back().function, call.file, call.line};
            frames.push_back({function});
        });
        return function != nullptr;
    }

    const SourceFunction& functionOf(Dwarf_Die instance) {
        Dwarf_Die entry = originOf(instance, {DW_AT_abstract_origin});
        const auto [found, isNew] = functions_.try_emplace(entry.addr);
        if (isNew)
            found->second = {nameOf(entry), fileOf(&entry, DW_AT_decl_file), numberOf(&entry, DW_AT_decl_line)};
        return found->second;
    }

    std::string nameOf(Dwarf_Die entry) {
        for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name})
            if (const char* name = textOf(&entry, attribute))
                return name;
        const char* name = textOf(&entry, DW_AT_name);
        return name ? scopesOf(originOf(entry, {DW_AT_specification})) + name : "";
    }

    /// Such as `parse::{unnamed}::`. Entries do not name their parents, so these are found from the top.
    std::string scopesOf(Dwarf_Die entry) {
        std::string scopes;
        Dwarf_Die scope;
        if (!dwarf_diecu(&entry, &scope, nullptr, nullptr))
            return scopes;
        for (int depth = 0; depth < kDeepestEntry; ++depth) {
            const auto [found, isNew] = children_.try_emplace(scope.addr);
            std::vector<Dwarf_Die>& children = found->second;
            if (isNew)
                forEachChild(&scope, [&](const Dwarf_Die& child) { children.push_back(child); });
            const auto after = std::ranges::upper_bound(children, entry.addr, {}, &Dwarf_Die::addr);
            if (after == children.begin() || after[-1].addr == entry.addr)
                break;
            scope = after[-1];
            if (const int tag = dwarf_tag(&scope); isScope(tag) || tag == DW_TAG_subprogram) {
                const char* name = textOf(&scope, DW_AT_name);
                scopes.append(name ? name : tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}") += "::";
            }
        }
        return scopes;
    }

    /// libdw's own function takes file 0 for none, which since DWARF 5 it is not.
    std::string_view fileOf(Dwarf_Die* entry, unsigned name) {
        Dwarf_Attribute attribute;
        Dwarf_Word index = 0;
        Dwarf_Die unit;
        Dwarf_Half version = 0;
        Dwarf_Files* files = nullptr;
        if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &index) != 0 ||
            !dwarf_cu_die(attribute.cu, &unit, &version, nullptr, nullptr, nullptr, nullptr, nullptr) ||
            (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
            return {};
        return pathOf(dwarf_filesrc(files, index, nullptr, nullptr));
    }

    std::string_view pathOf(const char* stored) {
        if (!stored)
            return {};
        const auto [found, isNew] = paths_.try_emplace(stored);
        // Distributions give a relative folder, which libdw has already put in front.
        if (isNew)
            found->second =
                (std::filesystem::path(folder_.starts_with('/') ? folder_ : "") / stored).lexically_normal();
        return found->second;
    }

    Dwarf* dwarf_;
    std::unordered_map<const void*, SourceFunction> functions_;
    std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
    std::unordered_map<const char*, std::string> paths_;

    std::span<const Address> addresses_;
    std::vector<SourceFrames> frames_;
    std::vector<std::size_t> wanted_; ///< The addresses in the unit being read.
    std::string_view folder_;
};

DebugInfo::DebugInfo(const ElfFile& file) : reader_(std::make_unique<Reader>(file)) {}

DebugInfo::~DebugInfo() = default;

std::vector<SourceFrames> DebugInfo::framesAt(std::span<const Address> addresses) {
    return reader_->framesAt(addresses);
}

} // namespace capview::code
