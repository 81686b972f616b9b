#pragma once

#include <array>
#include <string_view>

// What is never patched, by name. docs/patching.md has the same lists.

namespace capview::recorder {

/// A module that defines one of these has a runtime that reads return addresses off the stack, or checks its code.
constexpr auto kRuntimeSymbols = std::to_array<std::string_view>({
    "crosscall2",                    // Go
    "_ZN2v87Isolate7DisposeEv",      // V8
    "JNI_CreateJavaVM",              // Java
    "coreclr_initialize",            // .NET
    "mono_jit_init",                 // Mono
    "_Z13JS_NewContextjP9JSRuntime", // SpiderMonkey
    "JSEvaluateScript",              // JavaScriptCore
    "Dart_Initialize",               // Dart
    "caml_call_gc",                  // OCaml
    "StgRun",                        // Haskell
    "__morestack",                   // split stacks
    "__sanitizer_print_stack_trace",
    "BORINGSSL_integrity_test",
});

/// Whether a function of this name must be called just as the program calls it.
bool isNeverPatched(const char* name);

/// Whether it is one of those that answer according to the module that they are to return to.
bool looksAtCaller(const char* name);

/// A loop that waits by reading a clock takes no longer for its probes, so taking their time off would make it too
/// short.
bool readsClock(std::string_view name);

} // namespace capview::recorder
