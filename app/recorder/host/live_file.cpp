#include "app/recorder/host/live_file.h"

#include "app/recorder/shared/files.h"

#include <fcntl.h>
#include <sys/sendfile.h>

#include <cstdio>

namespace capview::recorder {

void LiveFile::refresh(int runsFile, const std::function<void(int)>& append) {
    const Clock::time_point start = Clock::now();
    if (start < due_)
        return;
    std::string temporary = path_ + ".XXXXXX";
    const Descriptor finished(open(pathOfDescriptor(runsFile).c_str(), O_RDONLY | O_CLOEXEC));
    if (const Descriptor file{mkostemp(temporary.data(), O_CLOEXEC)}) {
        while (sendfile(file.get(), finished.get(), nullptr, 1 << 30) > 0) {
        }
        append(file.get());
        if (lseek(file.get(), 0, SEEK_END) == 0 || std::rename(temporary.c_str(), path_.c_str()) != 0)
            unlink(temporary.c_str());
    }
    due_ = Clock::now() + std::max<Clock::duration>(std::chrono::seconds(1), (Clock::now() - start) * 10);
}

void LiveFile::remove() const {
    unlink(path_.c_str());
}

} // namespace capview::recorder
