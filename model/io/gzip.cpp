#include "model/io/gzip.h"

#include "model/base/error.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

namespace capview {

void writeGzipped(Output& out, const Writing& write) {
    // An exception must not pass through the library, so its callback only gathers.
    std::string packed;
    const auto gather = [](archive*, void* into, const void* bytes, std::size_t size) -> la_ssize_t {
        static_cast<std::string*>(into)->append(static_cast<const char*>(bytes), size);
        return static_cast<la_ssize_t>(size);
    };
    const std::unique_ptr<archive, decltype(&archive_write_free)> packer(archive_write_new(), archive_write_free);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    const auto check = [&](la_ssize_t result) {
        if (result < ARCHIVE_OK)
            throw Error("compression failed: " + QString(archive_error_string(packer.get())));
        out << std::exchange(packed, {});
    };
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_add_filter_gzip(packer.get()));
    check(archive_write_set_format_raw(packer.get()));
    check(archive_write_set_bytes_in_last_block(packer.get(), 1));
    check(archive_write_open(packer.get(), &packed, nullptr, gather, nullptr));
    check(archive_write_header(packer.get(), entry.get()));
    Output plain([&](std::string_view bytes) { check(archive_write_data(packer.get(), bytes.data(), bytes.size())); });
    write(plain);
    plain.flush();
    check(archive_write_close(packer.get()));
}

} // namespace capview
