#pragma once

#include <QFile>

namespace capview::test {

inline const QString kSeedsFolder = QT_TESTCASE_SOURCEDIR "/fuzz/seeds/";

/// One of the small profiles that the fuzzer starts from.
inline QByteArray seedFile(const QString& name) {
    QFile file(kSeedsFolder + name);
    if (!file.open(QIODevice::ReadOnly))
        qFatal("there is no seed %s", qPrintable(name));
    return file.readAll();
}

} // namespace capview::test
