#include "model/code/unwind_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <tsl/robin_map.h>

#include <algorithm>

namespace capview::code {
namespace {

/// Reads the encoded pointers of an entry, which libdw leaves to its caller. Past the end, bytes are zero.
class Pointers {
public:
    Pointers(const ElfFile& file, const ElfFile::Section& table, const std::uint8_t* start, const std::uint8_t* end)
        : at_(start), end_(end), bias_(table.address - reinterpret_cast<std::uintptr_t>(table.bytes.data())),
          wordSize_(file.bytes()[EI_CLASS] == ELFCLASS64 ? 8 : 4), isBigEndian_(file.bytes()[EI_DATA] == ELFDATA2MSB) {}

    std::uint8_t byte() { return at_ < end_ ? *at_++ : 0; }

    std::uint64_t number(std::uint8_t encoding) {
        const int format = encoding & 7;
        std::uint64_t value = 0;
        int bits = 0;
        if (format == DW_EH_PE_uleb128) {
            for (std::uint8_t part = 0x80; (part & 0x80) && bits < 64; bits += 7)
                value |= std::uint64_t((part = byte()) & 0x7f) << bits;
        } else {
            const int size = format == DW_EH_PE_absptr ? wordSize_ : std::min(8, 1 << (format - 1));
            for (; bits < size * 8; bits += 8)
                value = isBigEndian_ ? value << 8 | byte() : value | std::uint64_t(byte()) << bits;
        }
        const bool isNegative = (encoding & DW_EH_PE_signed) && bits < 64 && (value >> (bits - 1));
        return isNegative ? value | ~std::uint64_t(0) << bits : value;
    }

    Address pointer(std::uint8_t encoding) {
        const Address here = reinterpret_cast<std::uintptr_t>(at_) + bias_;
        const std::uint64_t value = number(encoding);
        return value != 0 && (encoding & 0x70) == DW_EH_PE_pcrel ? here + value : value;
    }

private:
    const std::uint8_t *at_, *end_;
    Address bias_;
    int wordSize_;
    bool isBigEndian_;
};

struct Encodings {
    std::uint8_t code = DW_EH_PE_absptr, exceptionTable = DW_EH_PE_omit;
};

Encodings encodingsOf(std::string_view augmentation, Pointers data) {
    Encodings encodings;
    for (const char letter : augmentation) {
        if (letter == 'R')
            encodings.code = data.byte();
        else if (letter == 'L')
            encodings.exceptionTable = data.byte();
        else if (letter == 'P')
            data.number(data.byte());
    }
    return encodings;
}

} // namespace

std::vector<UnwindRange> readUnwindRanges(const ElfFile& file) {
    const ElfFile::Section* table = file.section(".eh_frame");
    if (!table)
        return {};
    Elf_Data data{.d_buf = const_cast<char*>(table->bytes.data()), .d_size = table->bytes.size()};
    const auto* identity = reinterpret_cast<const unsigned char*>(file.bytes().data());
    tsl::robin_map<Dwarf_Off, Encodings> common;
    std::vector<UnwindRange> ranges;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next = 0; dwarf_next_cfi(identity, &data, true, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            const Dwarf_CIE& cie = entry.cie;
            common[at] = encodingsOf(cie.augmentation, {file, *table, cie.augmentation_data,
                                                        cie.augmentation_data + cie.augmentation_data_size});
        } else if (const auto found = common.find(entry.fde.CIE_pointer); found != common.end()) {
            const Encodings encodings = found->second;
            Pointers fields(file, *table, entry.fde.start, entry.fde.end);
            UnwindRange range{fields.pointer(encodings.code), fields.number(encodings.code), 0};
            if (encodings.exceptionTable != DW_EH_PE_omit && fields.number(DW_EH_PE_uleb128) != 0)
                range.exceptionTable = fields.pointer(encodings.exceptionTable);
            if (range.address != 0 && range.size != 0)
                ranges.push_back(range);
        }
    }
    std::ranges::sort(ranges, {}, &UnwindRange::address);
    return ranges;
}

} // namespace capview::code
