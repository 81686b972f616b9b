#include "app/recorder/host/library_path.h"

namespace capview::recorder {

std::filesystem::path libraryPath() {
    const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    std::filesystem::path installed = (folder / CAPVIEW_BIN_TO_LIB / CAPVIEW_LIBRARY_NAME).lexically_normal();
    if (exists(installed))
        return installed;
    std::filesystem::path built = folder.parent_path() / "lib" / CAPVIEW_LIBRARY_NAME;
    if (exists(built))
        return built;
    throw std::runtime_error("the recorder's library is missing: " + installed.string());
}

} // namespace capview::recorder
