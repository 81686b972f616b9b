#include "app/recorder/library/imports.h"

#include "app/recorder/library/backtraces.h"
#include "app/recorder/library/hooks.h"
#include "app/recorder/library/modules.h"
#include "app/recorder/library/process.h"
#include "app/recorder/shared/exemptions.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/snapshot.h"
#include "app/recorder/shared/text.h"

#include <sys/auxv.h>

#include <algorithm>
#include <set>

namespace capview::recorder {
namespace {

bool hasPatchedFunctions(std::uint32_t record) {
    using Kind = ModuleRecord::Kind;
    const Kind kind = kindOfModule(record);
    return kind == Kind::Patched || kind == Kind::PatchedWithoutUnwindTables;
}

bool isFunction(const Elf64_Sym* symbol) {
    return symbol && (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC || ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC);
}

} // namespace

constinit std::array<Import, kImportCount> imports{};

/// The patching of one module.
class Patcher::Pass {
public:
    Pass(Patcher& patcher, const LoadedModule& module, std::uint32_t record, std::span<const LoadedModule> loaded)
        : patcher_(patcher), module_(module), record_(record), loaded_(loaded), isPatched_(hasPatchedFunctions(record)),
          wantsAll_(isPatched_ || isNamedBy(patcher.importers_, module)) {}

    void run() {
        if (isExempt(module_) || (!wantsAll_ && patcher_.callees_.empty()))
            return;
        for (Elf64_Rela& relocation : module_.callRelocations()) {
            if (const auto slot = wanted(relocation, kCallRelocation))
                redirect(*slot);
        }
        patchAddressSlots();
        const std::string name = moduleLabel(module_.name());
        if (!addressTaken_.empty())
            segment().addNote("Not timed from " + name + " (address taken): " + joined(addressTaken_, ", "));
        if (failures_ > 0)
            segment().addNotice(std::to_string(failures_) + " imports of " + name +
                                " could not be patched, so their calls are missing.");
    }

private:
    struct Slot {
        Elf64_Rela* relocation;
        Address address;
        Address value;
        const LoadedModule* callee; ///< Null if no loaded module has the function yet.
    };

    /// The recorder and the dynamic linker.
    static bool isExempt(const LoadedModule& module) {
        return module.contains(stubAddress(0)) || module.contains(getauxval(AT_BASE));
    }

    const char* nameOf(const Elf64_Rela& relocation) const { return module_.nameOf(module_.symbolOf(relocation)); }

    /// For an unbound slot this is a forecast. It picks the label only: the dynamic linker still does the binding.
    const LoadedModule* calleeOf(const char* name, Address value) const {
        for (const LoadedModule& other : loaded_) {
            if (&other != &module_ && other.contains(value) && (!other.isProgram() || other.definition(name)))
                return &other;
        }
        const auto definer = [&](std::span<const LoadedModule> modules) {
            const auto found = std::ranges::find_if(modules, [&](const auto& other) { return other.definition(name); });
            return found == modules.end() ? nullptr : &*found;
        };
        const std::size_t startupCount = std::min(patcher_.startupCount_, loaded_.size());
        if (const LoadedModule* early = definer(loaded_.first(startupCount)))
            return early;
        // Libraries loaded late mostly see themselves and what came with them, and not each other.
        const LoadedModule* near = definer(loaded_.subspan(&module_ - loaded_.data()));
        return near ? near : definer(loaded_);
    }

    std::optional<Slot> wanted(Elf64_Rela& relocation, std::uint32_t type) {
        if (ELF64_R_TYPE(relocation.r_info) != type)
            return std::nullopt;
        const Address address = module_.bias() + relocation.r_offset;
        if (!module_.contains(address))
            return std::nullopt;
        const Address value = *reinterpret_cast<const Address*>(address);
        const char* name = nameOf(relocation);
        const bool isPatched = value - stubAddress(0) < stubAddress(kImportCount) - stubAddress(0);
        // A patched function may jump to one that looks at its caller, which must not find a thunk there.
        if (value == 0 || isPatched || (isNeverPatched(name) && !(isPatched_ && looksAtCaller(name))))
            return std::nullopt;
        const LoadedModule* callee = calleeOf(name, value);
        if (callee == &module_ || (callee && isExempt(*callee)) || !(wantsAll_ || (callee && isWantedCallee(*callee))))
            return std::nullopt;
        if (readsClock(name) && !isNamedBy(patcher_.importers_, module_) && !(callee && isWantedCallee(*callee)))
            return std::nullopt;
        if (callee && hasPatchedFunctions(moduleAt(callee->start())) && !looksAtCaller(name))
            return std::nullopt;
        if (type == kAddressRelocation && !(callee && isFunction(callee->definition(name))))
            return std::nullopt;
        return Slot{&relocation, address, value, callee};
    }

    bool isWantedCallee(const LoadedModule& callee) {
        const auto [known, isNew] = wantedCallees_.try_emplace(&callee);
        if (isNew)
            known->second = isNamedBy(patcher_.callees_, callee);
        return known->second;
    }

    /// Code built with -fno-plt calls through the slots from which it also reads functions' addresses. Patching one
    /// that is read would make two pointers to one function differ.
    void patchAddressSlots() {
        std::vector<Slot> slots;
        std::unordered_map<Address, SlotUse> uses;
        for (Elf64_Rela& relocation : module_.dataRelocations()) {
            if (const auto slot = wanted(relocation, kAddressRelocation)) {
                slots.push_back(*slot);
                uses[slot->address] = {};
            }
        }
        for (const auto& code : module_.code())
            findSlotUses(code, uses);
        for (const Slot& slot : slots) {
            if (uses[slot.address].addressTaken && !looksAtCaller(nameOf(*slot.relocation)))
                addressTaken_.insert(nameOf(*slot.relocation));
            else if (uses[slot.address].called && !uses[slot.address].addressTaken)
                redirect(slot);
        }
    }

    void redirect(const Slot& slot) {
        if (const Address other = slot.callee ? backtraceWithoutThunks(nameOf(*slot.relocation), *slot.callee) : 0) {
            failures_ += !module_.write(slot.address, other);
            return;
        }
        const auto [entry, isNew] = patcher_.numbers_.try_emplace({record_, slot.address}, patcher_.used_);
        const std::uint32_t number = entry->second;
        patcher_.used_ += isNew;
        if (number >= kImportCount || record_ == kNoModule || !install(slot, number))
            ++failures_;
    }

    bool install(const Slot& slot, std::uint32_t number) {
        Import& import = imports[number];
        const std::string label =
            std::to_string(slot.callee ? moduleAt(slot.callee->start()) : kNoModule) + ':' + nameOf(*slot.relocation);
        auto text = static_cast<TextOffset>(import.key);
        if (segment().textAt(text) != label)
            text = segment().addText(label);
        if (text == 0)
            return false;
        import.key = looksAtCaller(nameOf(*slot.relocation)) ? 0 : kImportKey | std::uint64_t{number} << 32 | text;
        import.alias = module_.symbolOf(*slot.relocation).st_value;
        // An unbound slot leads to the dynamic linker, which would overwrite the patch with the function it finds. With
        // the relocation pointed at `target`, it does its usual search, at the usual moment, and answers there.
        const bool isUnbound = module_.contains(slot.value);
        import.target = slot.value;
        import.relocation = isUnbound ? slot.relocation - module_.callRelocations().data() : 0;
        if (isUnbound && !module_.write(reinterpret_cast<Address>(&slot.relocation->r_offset),
                                        reinterpret_cast<Address>(&import.target) - module_.bias()))
            return false;
        return module_.write(slot.address, stubAddress(number));
    }

    Patcher& patcher_;
    const LoadedModule& module_;
    std::uint32_t record_;
    std::span<const LoadedModule> loaded_;
    bool isPatched_;
    bool wantsAll_;
    std::map<const LoadedModule*, bool> wantedCallees_;
    std::set<std::string> addressTaken_;
    int failures_ = 0;
};

Patcher::Patcher(Patterns importers, Patterns callees, std::size_t startupCount)
    : importers_(std::move(importers)), callees_(std::move(callees)), startupCount_(startupCount) {}

void Patcher::patch(const LoadedModule& module, std::uint32_t record, std::span<const LoadedModule> loaded) {
    Pass(*this, module, record, loaded).run();
}

void claimHooks(const LoadedModule& module, std::span<const LoadedModule> loaded) {
    const auto hasOwnHooks = [](const LoadedModule& other) {
        return other.definition("__cyg_profile_func_enter") && !other.definition("__libc_start_main") &&
               !other.contains(stubAddress(0));
    };
    for (const auto relocations : {module.callRelocations(), module.dataRelocations()}) {
        for (const Elf64_Rela& relocation : relocations) {
            const std::uint32_t type = ELF64_R_TYPE(relocation.r_info);
            if (type != kCallRelocation && type != kAddressRelocation)
                continue;
            const std::string_view name = module.nameOf(module.symbolOf(relocation));
            const auto hook = name == "__cyg_profile_func_enter"  ? capEnter
                              : name == "__cyg_profile_func_exit" ? capExit
                                                                  : nullptr;
            if (!hook)
                continue;
            if (const auto other = std::ranges::find_if(loaded, hasOwnHooks); other != loaded.end())
                return segment().addNotice(moduleLabel(other->name()) +
                                           " has hooks of its own, so calls that reach those are missing.");
            module.write(module.bias() + relocation.r_offset, reinterpret_cast<Address>(hook));
        }
    }
}

bool isNamedBy(const Patterns& patterns, const LoadedModule& module) {
    if (patterns.empty())
        return false;
    const auto* started = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    return matches(patterns, module.name()) || (module.isProgram() && started && matches(patterns, fileName(started)));
}

} // namespace capview::recorder
