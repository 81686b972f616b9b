#pragma once

namespace capview::recorder {

extern "C" {
/// `__cyg_profile_func_enter` and `__cyg_profile_func_exit`, which `-finstrument-functions` calls.
[[gnu::visibility("default")]] void capEnter(void* function, void* returnAddress);
[[gnu::visibility("default")]] void capExit(void* function, void* returnAddress);
}

} // namespace capview::recorder
