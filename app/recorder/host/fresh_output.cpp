#include "app/recorder/host/fresh_output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

namespace capview::recorder {

namespace fs = std::filesystem;

namespace {

/// Of another kind than the lock under which dumps are appended.
bool setClaim(const Descriptor& file, short type) {
    const struct flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1, .l_pid = 0};
    return fcntl(file.get(), F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

} // namespace

FreshOutput::FreshOutput(const fs::path& path)
    : path_(fs::weakly_canonical(fs::absolute(path))), old_(path_.string() + ".old"),
      older_(old_.string() + ".replaced") {
    // Recordings that start at the same moment take turns.
    const Descriptor folder(open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    for (int attempt = 0; attempt < 1000 && flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         ++attempt)
        usleep(1000);
    if (exists(path_) && !is_regular_file(path_))
        throw std::runtime_error("cannot write " + path.string() + ": it is not an ordinary file");
    if (access(path_.parent_path().c_str(), W_OK | X_OK) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    if (!setClaim(Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC)), F_RDLCK))
        throw std::runtime_error("another recording is writing " + path.string() + "; choose another file with -o");

    setPreviousAside(path.string());
    unlink(path_.c_str());
    claim_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!claim_) {
        const int error = errno;
        putBack();
        throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
    }
    setClaim(claim_, F_WRLCK);
}

void FreshOutput::setPreviousAside(const std::string& name) {
    hadPrevious_ = isWritten();
    hadOlder_ = hadPrevious_ && is_regular_file(old_);
    std::error_code error, ignored;
    if (hadOlder_)
        fs::rename(old_, older_, error);
    if (hadPrevious_ && !error) {
        fs::rename(path_, old_, error);
        if (error && hadOlder_)
            fs::rename(older_, old_, ignored);
    }
    if (error)
        throw std::system_error(error, "cannot keep the previous " + name + " as " + old_.filename().string());
}

FreshOutput::~FreshOutput() {
    std::error_code ignored;
    if (!isWritten())
        putBack();
    else if (hadOlder_)
        fs::remove(older_, ignored);
    // The keeper shares the descriptor, and may live on.
    setClaim(claim_, F_UNLCK);
}

void FreshOutput::putBack() {
    std::error_code ignored;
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
