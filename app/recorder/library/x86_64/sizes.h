#pragma once

// Shared with trampolines.S, hence macros.
#define CAP_IMPORT_COUNT 65536
#define CAP_STUB_SIZE 16
#define CAP_STUB_BIND_OFFSET 11
// Of `Import`: its size, and where its `binder` and `relocation` lie.
#define CAP_IMPORT_SIZE 32
#define CAP_IMPORT_BINDER 16
#define CAP_IMPORT_RELOCATION 24
#define CAP_THUNK_COUNT 65536
#define CAP_THUNK_SIZE 16
