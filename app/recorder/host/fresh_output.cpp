#include "app/recorder/host/fresh_output.h"

#include <unistd.h>

#include <system_error>

namespace capview::recorder {

namespace fs = std::filesystem;

FreshOutput::FreshOutput(const fs::path& path)
    : path_(fs::weakly_canonical(fs::absolute(path))), old_(path_.string() + ".old"),
      older_(old_.string() + ".replaced"), hadPrevious_(exists(path_)),
      hadOlder_(hadPrevious_ && is_regular_file(old_)) {
    if (hadPrevious_ && !is_regular_file(path_))
        throw std::runtime_error("cannot write " + path.string() + ": it is not an ordinary file");
    if (access(path_.parent_path().c_str(), W_OK | X_OK) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    std::error_code error, ignored;
    if (hadOlder_)
        fs::rename(old_, older_, error);
    if (hadPrevious_ && !error) {
        fs::rename(path_, old_, error);
        if (error && hadOlder_)
            fs::rename(older_, old_, ignored);
    }
    if (error)
        throw std::system_error(error, "cannot keep the previous " + path.string() + " as " + old_.filename().string());
}

FreshOutput::~FreshOutput() {
    std::error_code ignored;
    if (isWritten()) {
        if (hadOlder_)
            fs::remove(older_, ignored);
        return;
    }
    fs::remove(path_, ignored);
    if (hadPrevious_)
        fs::rename(old_, path_, ignored);
    if (hadOlder_)
        fs::rename(older_, old_, ignored);
}

bool FreshOutput::isWritten() const {
    std::error_code error;
    return fs::file_size(path_, error) > 0 && !error;
}

} // namespace capview::recorder
