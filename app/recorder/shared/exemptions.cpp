#include "app/recorder/shared/exemptions.h"

#include "app/recorder/shared/x86_64/code.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

namespace capview::recorder {
namespace {

constexpr std::array kReturnOddly{"setjmp",     "_setjmp",          "sigsetjmp",     "__sigsetjmp", "longjmp",
                                  "_longjmp",   "siglongjmp",       "__longjmp_chk", "vfork",       "__vfork",
                                  "clone",      "__clone",          "getcontext",    "setcontext",  "swapcontext",
                                  "*_fcontext", "__libc_start_main"};

constexpr std::array kLookAtCaller{"dlopen",    "dlmopen",   "dlsym", "dlvsym",      "dl_iterate_phdr",
                                   "backtrace", "_Unwind_*", "unw_*", kUnwinderNames};

/// Some have their own rules for registers.
constexpr std::array kCompilersOwn{"mcount",         "_mcount",        "__fentry__",   "__cyg_profile_func_*",
                                   "__tls_get_addr", "__cxa_finalize", "__morestack*", "__?san_*",
                                   "__ubsan_*",      "__sanitizer_*"};

bool isAmong(std::span<const char* const> patterns, const char* name) {
    return std::ranges::any_of(patterns, [&](const char* pattern) {
        if (*pattern == '*')
            return std::string_view(name).ends_with(pattern + 1);
        return pattern[0] == name[0] && pattern[1] == name[1] && fnmatch(pattern, name, 0) == 0;
    });
}

} // namespace

bool isNeverPatched(const char* name) {
    return isAmong(kReturnOddly, name) || looksAtCaller(name) || isAmong(kCompilersOwn, name);
}

bool readsClock(std::string_view name) {
    constexpr std::array kClocks{"clock_gettime", "gettimeofday", "timespec_get", "clock", "time", "omp_get_wtime"};
    return std::ranges::find(kClocks, name) != kClocks.end() ||
           (name.starts_with("_ZNSt") && name.ends_with("_clock3nowEv"));
}

bool looksAtCaller(const char* name) {
    return isAmong(kLookAtCaller, name);
}

} // namespace capview::recorder
