#pragma once

// Shared with trampolines.S, hence macros.
#define CAP_IMPORT_COUNT 65536
#define CAP_STUB_SIZE 12
#define CAP_THUNK_COUNT 65536
#define CAP_THUNK_SIZE 16
