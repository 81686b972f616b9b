#pragma once

#include "model/io/input.h"

#include <QDateTime>
#include <QTemporaryFile>

namespace capview {

/// Lets an input be read once more, long after it was loaded. What comes from a pipe is copied to a temporary file as
/// it is read, so that it takes no memory.
class SecondReading {
public:
    /// Nothing has been read from `input` yet, and it is read to its end while this lives.
    SecondReading(const QString& path, Input& input);

    /// Gives `read` the same text again. Throws an `Error` that says why if that cannot be done.
    void run(Progress& progress, const std::function<void(Input&)>& read);

private:
    struct Stamp {
        qint64 size = 0;
        QDateTime modified;

        bool operator==(const Stamp&) const = default;
    };

    Stamp stampNow() const;
    void keep(std::string_view block);

    QString path_; ///< Empty for a pipe.
    Stamp stamp_;
    QTemporaryFile copy_;
    QString failure_; ///< Why there is no copy.
};

} // namespace capview
