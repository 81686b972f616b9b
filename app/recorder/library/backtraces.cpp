#include "app/recorder/library/backtraces.h"

#include <unwind.h>

#include <utility>

namespace capview::recorder {
namespace {

/// The program may have another unwinder than this library's, and its callbacks understand only that one's contexts.
struct Unwinder {
    decltype(&_Unwind_Backtrace) walk;
    decltype(&_Unwind_GetIP) addressOf;
};
constinit Unwinder programsUnwinder{};

/// Must be inlined: the first frame is taken to be the recorder's.
[[gnu::always_inline]] inline _Unwind_Reason_Code walk(const Unwinder& unwinder, _Unwind_Trace_Fn visit, void* data) {
    struct Walk {
        const Unwinder& unwinder;
        _Unwind_Trace_Fn visit;
        void* data;
        bool isFirst = true;
    } state{unwinder, visit, data};
    return unwinder.walk(
        [](_Unwind_Context* context, void* own) {
            Walk& walk = *static_cast<Walk*>(own);
            const bool isHidden = std::exchange(walk.isFirst, false) || isInThunk(walk.unwinder.addressOf(context));
            return isHidden ? _URC_NO_REASON : walk.visit(context, walk.data);
        },
        &state);
}

_Unwind_Reason_Code unwindBacktrace(_Unwind_Trace_Fn visit, void* data) {
    return walk(programsUnwinder, visit, data);
}

int backtrace(void** frames, int size) {
    std::span<void*> room(frames, size > 0 ? size : 0);
    const auto note = [](_Unwind_Context* context, void* data) {
        auto& rest = *static_cast<std::span<void*>*>(data);
        if (rest.empty() || _Unwind_GetIP(context) == 0)
            return _URC_END_OF_STACK;
        rest.front() = reinterpret_cast<void*>(_Unwind_GetIP(context));
        rest = rest.subspan(1);
        return _URC_NO_REASON;
    };
    walk({_Unwind_Backtrace, _Unwind_GetIP}, note, &room);
    return static_cast<int>(room.data() - frames);
}

} // namespace

Address backtraceWithoutThunks(std::string_view name, const LoadedModule& definer) {
    if (name == "backtrace" && definer.definition("__libc_start_main"))
        return reinterpret_cast<Address>(backtrace);
    const Elf64_Sym* walker = name == "_Unwind_Backtrace" ? definer.definition(name) : nullptr;
    const Elf64_Sym* reader = walker ? definer.definition("_Unwind_GetIP") : nullptr;
    if (!reader)
        return 0;
    const Unwinder found{reinterpret_cast<decltype(Unwinder::walk)>(definer.bias() + walker->st_value),
                         reinterpret_cast<decltype(Unwinder::addressOf)>(definer.bias() + reader->st_value)};
    if (programsUnwinder.walk && programsUnwinder.walk != found.walk)
        return 0;
    programsUnwinder = found;
    return reinterpret_cast<Address>(unwindBacktrace);
}

} // namespace capview::recorder
