// Wanders through functions with frames of several sizes, called directly and through pointers, escaping at random by
// exception or longjmp to a random caller. It keeps its own account of the calls, and prints that as a test's `shape`.

#include "tests/app/recorder/programs/scenarios.h"

#include <csetjmp>
#include <cstdlib>

namespace {

constexpr int kKinds = 4;
constexpr int kDeepest = 5;

struct Path {
    int kind;
    long calls;
    Path* children[kKinds]; ///< In the order of their first calls.
};

std::jmp_buf landings[kDeepest + 1];
int landingDepth;

UNTIMED int pick(int count) {
    return static_cast<int>(random() % count);
}

UNTIMED Path& countCall(Path& parent, int kind) {
    Path** child = parent.children;
    while (*child && (*child)->kind != kind)
        ++child;
    if (!*child)
        *child = new Path{kind, 0, {}};
    ++(*child)->calls;
    return **child;
}

UNTIMED void print(const Path& path) {
    for (int i = 0; i < kKinds && path.children[i]; ++i) {
        const Path& child = *path.children[i];
        std::printf(child.calls == 1 ? "%sf%d" : "%sf%d*%ld", i ? " " : "", child.kind, child.calls);
        if (child.children[0]) {
            std::fputs("(", stdout);
            print(child);
            std::fputs(")", stdout);
        }
    }
}

/// To a caller; depth 0 is `main`.
UNTIMED void escapeFrom(int depth) {
    landingDepth = pick(depth);
    if (pick(2))
        std::longjmp(landings[landingDepth], 1);
    throw 1;
}

} // namespace

FUNCTION void f0(Path& parent, int depth);
FUNCTION void f1(Path& parent, int depth);
FUNCTION void f2(Path& parent, int depth);
FUNCTION void f3(Path& parent, int depth);
void (*const kFunctions[kKinds])(Path&, int) = {f0, f1, f2, f3};

// A macro, because a function that calls setjmp cannot be inlined.
#define CALL_AT_RANDOM(path, depth, count)                                                                             \
    for (volatile int left = (count); left > 0;) {                                                                     \
        left = left - 1;                                                                                               \
        if (setjmp(landings[depth]) != 0)                                                                              \
            continue;                                                                                                  \
        try {                                                                                                          \
            pick(2)   ? kFunctions[pick(kKinds)](path, (depth) + 1)                                                    \
            : pick(2) ? f0(path, (depth) + 1)                                                                          \
                      : f3(path, (depth) + 1);                                                                         \
        } catch (int) {                                                                                                \
            if (landingDepth != (depth))                                                                               \
                throw;                                                                                                 \
        }                                                                                                              \
    }

#define WANDERER(kind, bytes)                                                                                          \
    void f##kind(Path& parent, int depth) {                                                                            \
        volatile char room[bytes];                                                                                     \
        room[0] = 0;                                                                                                   \
        Path& path = countCall(parent, kind);                                                                          \
        CALL_AT_RANDOM(path, depth, depth < kDeepest ? pick(5) : room[0])                                              \
        if (pick(6) == 0)                                                                                              \
            escapeFrom(depth);                                                                                         \
    }

WANDERER(0, 8)
WANDERER(1, 8)
WANDERER(2, 200)
WANDERER(3, 3000)

UNTIMED int main(int count, char** arguments) {
    static Path root;
    srandom(count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 0);
    CALL_AT_RANDOM(root, 0, 300)
    print(root);
}
