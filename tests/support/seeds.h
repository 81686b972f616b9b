#pragma once

#include <QFile>

namespace capview::test {

/// One of the small profiles that the fuzzer starts from.
inline QByteArray seedFile(const QString& name) {
    QFile file(QT_TESTCASE_SOURCEDIR "/fuzz/seeds/" + name);
    if (!file.open(QIODevice::ReadOnly))
        qFatal("there is no seed %s", qPrintable(name));
    return file.readAll();
}

} // namespace capview::test
