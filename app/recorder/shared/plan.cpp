#include "app/recorder/shared/plan.h"

#include <cstring>

namespace capview::recorder {

std::optional<PlanView> PlanView::of(std::string_view bytes) {
    PlanHeader header;
    if (bytes.size() < sizeof header)
        return std::nullopt;
    std::memcpy(&header, bytes.data(), sizeof header);
    const std::size_t fixups = sizeof header + header.patchCount * sizeof(Patch);
    const std::size_t stubs = fixups + header.fixupCount * sizeof(std::uint32_t);
    if (header.magic != PlanHeader::kMagic || bytes.size() != stubs + header.stubSize)
        return std::nullopt;
    return PlanView{header,
                    {reinterpret_cast<const Patch*>(bytes.data() + sizeof header), header.patchCount},
                    {reinterpret_cast<const std::uint32_t*>(bytes.data() + fixups), header.fixupCount},
                    bytes.substr(stubs)};
}

} // namespace capview::recorder
