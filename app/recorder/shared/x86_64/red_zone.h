#pragma once

// Where a stub leaves things for the trampoline: below the stack pointer, which signals leave alone. Shared with
// assembly, hence macros.
#define CAP_TARGET (-8)
#define CAP_SAVED_R11 (-24)
