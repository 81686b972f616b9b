#include "model/io/output.h"

#include "model/base/error.h"

#include <QFileInfo>
#include <QSaveFile>

#include <filesystem>

namespace capview {
namespace {

bool isSameFile(const QString& path, const QString& input) {
    std::error_code missing;
    return std::filesystem::equivalent(QFileInfo(path).filesystemFilePath(),
                                       QFileInfo(input == "-" ? "/dev/stdin" : input).filesystemFilePath(), missing);
}

} // namespace

Output::Output(QFileDevice& file)
    : sink_([&file](std::string_view text) {
          // A write that fills the disk only comes up short. It is the next one that tells why.
          while (!text.empty()) {
              const qint64 written = file.write(text.data(), text.size());
              if (written <= 0 || !file.flush())
                  throw Error(file.errorString());
              text.remove_prefix(written);
          }
      }) {}

void Output::flush() {
    if (!buffer_.empty())
        sink_(buffer_);
    buffer_.clear();
}

std::string textOf(const Writing& write) {
    std::string text;
    Output out([&](std::string_view piece) { text += piece; });
    write(out);
    out.flush();
    return text;
}

void writeWhole(const QString& path, const QStringList& inputs, const Writing& write) {
    try {
        if (std::ranges::any_of(inputs, [&](const QString& input) { return isSameFile(path, input); }))
            throw Error("it is one of the files being read");
        if (const QFileInfo target(path); target.exists() && !target.isFile())
            throw Error("it is not a regular file");
        QSaveFile file(path);
        if (!file.open(QIODevice::WriteOnly))
            throw Error(file.errorString());
        Output out(file);
        write(out);
        out.flush();
        if (!file.commit())
            throw Error(file.errorString());
    } catch (const Error& error) {
        throw Error("cannot write " + path.toStdString() + ": " + error.what());
    }
}

} // namespace capview
