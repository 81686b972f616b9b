#include "model/base/limits.h"

#include "model/base/counts.h"
#include "model/base/error.h"

namespace capview::limits {

void refuse(std::uint64_t limit, const char* what) {
    throw Error("past the limit of " + formatCount(static_cast<Count>(limit)) + " " + what);
}

} // namespace capview::limits
