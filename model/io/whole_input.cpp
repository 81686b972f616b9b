#include "model/io/whole_input.h"

#include "model/base/limits.h"
#include "model/base/pages.h"

#include <QFileInfo>

namespace capview {

QByteArray wholeInput(Input& input, const QString& path, std::uint64_t mostBytes, const char* what) {
    QByteArray bytes; // It grows in place, where a `std::string` would be copied.
    const std::uint64_t stored = QFileInfo(path).size();
    bytes.reserve(stored <= mostBytes ? static_cast<qsizetype>(stored) : 0);
    RoomAhead room;
    room.ask({std::as_bytes(std::span(bytes.constData(), bytes.capacity()))});
    for (std::string_view block = input.read(); !block.empty(); block = input.read()) {
        if (std::max<std::uint64_t>(stored, bytes.size() + block.size()) > mostBytes)
            limits::refuse(mostBytes >> 30, what);
        bytes.append(QByteArrayView(block));
    }
    return bytes;
}

} // namespace capview
