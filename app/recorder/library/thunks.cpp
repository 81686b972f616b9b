#include "app/recorder/library/thunks.h"

#include "app/recorder/library/interlude.h"
#include "app/recorder/library/modules.h"

extern "C" const void* _Unwind_Find_FDE(std::uintptr_t address, std::array<void*, 3>* bases);

namespace capview::recorder {
namespace {

/// Code that was made at run time, or that has no unwind table where the rest has, may belong to a runtime that finds
/// its frames by their return addresses.
bool isOrdinaryCode(Address returnAddress) {
    using Kind = ModuleRecord::Kind;
    const Kind kind = kindOfModule(moduleAt(returnAddress));
    std::array<void*, 3> bases{};
    // Both, since a call may be the last instruction, and makecontext returns to a first one.
    return kind == Kind::PatchedWithoutUnwindTables ||
           (kind != Kind::OwnRuntime &&
            (_Unwind_Find_FDE(returnAddress - 1, &bases) || _Unwind_Find_FDE(returnAddress, &bases)));
}

} // namespace

constinit std::array<Address, kThunkCount> Thunks::returnAddresses_{};
constinit std::array<std::atomic<std::uint32_t>, CAP_THUNK_INDEX_SIZE> Thunks::index_{};

void Thunks::prepare() {
    // An empty slot must match nothing, not even the zero with which some fibers' stacks end.
    returnAddresses_[0] = Address{1} << 63;
}

Address Thunks::add(Address returnAddress, Address slot) {
    const std::uint32_t fresh = used_ < kThunkCount ? ++used_ : kThunkCount;
    if (fresh >= kThunkCount)
        return 0;
    bool isOrdinary = false;
    Interlude::run([&] { isOrdinary = isOrdinaryCode(returnAddress); });
    returnAddresses_[fresh] = isOrdinary ? returnAddress : ~returnAddress;
    for (std::uint32_t found = 0; !index_[slot % index_.size()].compare_exchange_strong(found, fresh); found = 0)
        ++slot;
    return isOrdinary ? thunkAddress(fresh) : 0;
}

} // namespace capview::recorder
