#include "model/formats/format.h"

namespace capview {

extern const Format kCapFormat;
extern const Format kFoldedFormat;

std::span<const Format* const> formats() {
    // Binary formats come first, then text with a clear signature. Folded stacks have none, so they stay last.
    static const Format* const all[] = {
        &kCapFormat,
        &kFoldedFormat,
    };
    return all;
}

} // namespace capview
