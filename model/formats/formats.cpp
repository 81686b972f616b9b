#include "model/formats/format.h"

namespace capview {

extern const Format kCaliperFormat;
extern const Format kCallgrindFormat;
extern const Format kCapFormat;
extern const Format kChromeTraceFormat;
extern const Format kCpuProfileFormat;
extern const Format kDhatFormat;
extern const Format kFirefoxFormat;
extern const Format kFoldedFormat;
extern const Format kGmonFormat;
extern const Format kGprofFormat;
extern const Format kHeapProfileFormat;
extern const Format kHeaptrackFormat;
extern const Format kJfrFormat;
extern const Format kKernProfFormat;
extern const Format kKernrateFormat;
extern const Format kMassifFormat;
extern const Format kPerfDataFormat;
extern const Format kPerfScriptFormat;
extern const Format kPprofFormat;
extern const Format kPstatsFormat;
extern const Format kSpeedscopeFormat;
extern const Format kStackCountsFormat;

std::span<const Format* const> formats() {
    // Binary formats come first, then text with a clear signature. Folded stacks have none, so they stay last.
    // clang-format off
    static const Format* const all[] = {
        &kPerfDataFormat,
        &kGmonFormat,
        &kJfrFormat,
        &kPstatsFormat,
        &kPprofFormat,
        &kSpeedscopeFormat,
        &kChromeTraceFormat,
        &kHeapProfileFormat,
        &kCpuProfileFormat,
        &kDhatFormat,
        &kFirefoxFormat,
        &kHeaptrackFormat,
        &kMassifFormat,
        &kCapFormat,
        &kCallgrindFormat,
        &kCaliperFormat,
        &kGprofFormat,
        &kKernrateFormat,
        &kKernProfFormat,
        &kStackCountsFormat,
        &kPerfScriptFormat,
        &kFoldedFormat,
    };
    // clang-format on
    return all;
}

} // namespace capview
