#include "app/recorder/plan/module_code.h"

#include "app/recorder/plan/x86_64/entry_frames.h"
#include "app/recorder/shared/exemptions.h"

#include <gelf.h>

#include <algorithm>

namespace capview::recorder {
namespace {

using code::Address;
using Kind = ModuleCode::Routine::Kind;
using Verdict = PlanHeader::Verdict;

/// The entries of one of the file's tables, as the processor's own structures.
template <typename T>
std::span<const T> entriesOf(Elf_Scn* section) {
    const Elf_Data* data = elf_getdata(section, nullptr);
    return data && data->d_buf ? std::span(static_cast<const T*>(data->d_buf), data->d_size / sizeof(T))
                               : std::span<const T>();
}

Verdict verdictOnSymbol(std::string_view name, bool isDefined) {
    name = name.substr(0, name.find('@'));
    if (name == "__cyg_profile_func_enter" || name == "_penter")
        return isDefined ? Verdict::Patchable : Verdict::HasHooks;
    // Code built for gprof hands its return addresses to mcount.
    const bool isOwn = isDefined ? std::ranges::count(kRuntimeSymbols, name) : name == "mcount" || name == "__fentry__";
    return isOwn ? Verdict::OwnRuntime : Verdict::Patchable;
}

bool hasTextRelocations(std::span<const Elf64_Dyn> entries) {
    return std::ranges::any_of(entries, [](const Elf64_Dyn& entry) {
        return entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_TEXTREL));
    });
}

template <typename T>
void keepApart(std::vector<T>& items, auto sizeOf) {
    std::ranges::stable_sort(items, {}, &T::address);
    Address end = 0;
    std::erase_if(items, [&](const T& item) {
        if (item.address < end || sizeOf(item) == 0 || item.address + sizeOf(item) < item.address)
            return true;
        end = item.address + sizeOf(item);
        return false;
    });
}

Kind kindOfSymbol(const code::Symbol& symbol) {
    if (symbol.name.find(".cold") != std::string_view::npos)
        return Kind::Part;
    return isNeverPatched(std::string(symbol.name).c_str()) ? Kind::Unsafe : Kind::Named;
}

void addUnwindRanges(ModuleCode& module, const code::Binary& binary) {
    const EntryFrames frames(binary.file());
    for (const code::UnwindRange& range : binary.unwindRanges()) {
        const code::Symbol* symbol = binary.symbols().at(range.address);
        Kind kind = Kind::Unnamed;
        if (symbol && symbol->isFunction)
            kind = symbol->address == range.address ? kindOfSymbol(*symbol) : Kind::Part;
        if (range.address == binary.file().entry() || !frames.beginsAsFunction(range.address))
            kind = Kind::Part;
        module.routines.push_back({range.address, range.size, kind, range.exceptionTable != 0});
    }
}

/// Beside compiled functions that have unwind ranges, those without are assembly, which may follow any rules.
void addOtherSymbols(ModuleCode& module, const code::Binary& binary) {
    std::vector<const code::Symbol*> others;
    for (const code::Symbol& symbol : binary.symbols().all()) {
        if (symbol.isFunction && !binary.unwindRangeAt(symbol.address) && symbol.address != binary.file().entry())
            others.push_back(&symbol);
    }
    const auto isCompiled = [](const code::Symbol* symbol) { return symbol->name == "main"; };
    module.lacksUnwindTables = others.size() > 2 * module.routines.size() || std::ranges::any_of(others, isCompiled);
    for (const code::Symbol* symbol : others) {
        const Kind kind = kindOfSymbol(*symbol);
        module.routines.push_back(
            {symbol->address, symbol->size, kind == Kind::Named && !module.lacksUnwindTables ? Kind::Unsafe : kind});
    }
}

} // namespace

std::string_view ModuleCode::bytesAt(const std::vector<Region>& regions, Address address) {
    const auto after = std::ranges::upper_bound(regions, address, {}, &Region::address);
    if (after == regions.begin() || address - after[-1].address >= after[-1].bytes.size())
        return {};
    return after[-1].bytes.substr(address - after[-1].address);
}

bool isDynamic(const code::ElfFile& file) {
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(file.handle(), index, &segment); ++index) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

Verdict verdictOn(const code::ElfFile& file) {
    if (file.machine() != kMachine || gelf_getclass(file.handle()) != ELFCLASS64)
        return Verdict::NoFunctions;
    if (file.section(".note.go.buildid") || file.section(".go.buildinfo") || file.section(".gopclntab"))
        return Verdict::OwnRuntime;
    Verdict verdict = Verdict::Patchable;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(file.handle(), section));) {
        const Elf64_Shdr* header = elf64_getshdr(section);
        if (header && header->sh_type == SHT_DYNAMIC && hasTextRelocations(entriesOf<Elf64_Dyn>(section)))
            verdict = Verdict::NoFunctions;
        if (!header || (header->sh_type != SHT_DYNSYM && header->sh_type != SHT_SYMTAB))
            continue;
        for (const Elf64_Sym& symbol : entriesOf<Elf64_Sym>(section)) {
            const char* name = elf_strptr(file.handle(), header->sh_link, symbol.st_name);
            const Verdict own = verdictOnSymbol(name ? name : "", symbol.st_shndx != SHN_UNDEF);
            if (own == Verdict::HasHooks)
                return own;
            verdict = std::max(verdict, own);
        }
    }
    return verdict;
}

ModuleCode readModuleCode(const code::Binary& binary) {
    ModuleCode module{.verdict = verdictOn(binary.file())};
    if (module.verdict != Verdict::Patchable)
        return module;
    for (const code::ElfFile::Section& section : binary.file().sections()) {
        // The entries of the procedure linkage table have unwind ranges too, but stand for imports.
        const bool isLinkage = section.name.starts_with(".plt") || section.name == ".iplt";
        if (section.address != 0 && !isLinkage && !section.name.starts_with(".eh_frame"))
            (section.isCode ? module.code : module.data).push_back({section.address, section.bytes});
    }
    for (auto* regions : {&module.code, &module.data})
        keepApart(*regions, [](const ModuleCode::Region& region) { return region.bytes.size(); });

    addUnwindRanges(module, binary);
    addOtherSymbols(module, binary);
    std::erase_if(module.routines, [&](const ModuleCode::Routine& routine) {
        return ModuleCode::bytesAt(module.code, routine.address).size() < routine.size;
    });
    keepApart(module.routines, [](const ModuleCode::Routine& routine) { return routine.size; });
    if (std::ranges::all_of(module.routines, [](const auto& routine) { return routine.kind == Kind::Part; }))
        module.verdict = Verdict::NoFunctions;
    return module;
}

} // namespace capview::recorder
