#pragma once

#include <QByteArrayList>
#include <QString>

/// Small Firefox profiles.
namespace capview::test {

/// One sample at an address of a library.
inline QByteArray sampleAt(const QString& path, const QByteArray& ids, std::uint64_t address) {
    return R"({"meta":{"preprocessedProfileVersion":49},"libs":[{"path":")" + path.toUtf8() + "\"," + ids +
           R"(}],"threads":[{"stringArray":["0x1"],"resourceTable":{"lib":[0]},"funcTable":{"name":[0],"resource":[0]},
           "frameTable":{"func":[0],"address":[)" +
           QByteArray::number(qulonglong{address}) +
           R"(]},"stackTable":{"prefix":[null],"frame":[0]},"samples":{"stack":[0]}}]})";
}

/// A raw profile of one thread, with a stack of one call for each location.
inline QByteArray rawProfile(const QByteArrayList& locations, const QByteArray& samples,
                             const QByteArray& markers = {}) {
    QByteArrayList rows;
    for (qsizetype row = 0; row < locations.size(); ++row)
        rows += '[' + QByteArray::number(row) + ']';
    return R"({"libs":[{"start":4096,"end":8192,"name":"linux-vdso.so.1","codeId":""}],"counters":[{}],
        "meta":{"version":34,"stackwalk":1,"sampleUnits":{"threadCPUDelta":"ns"}},"threads":[{
        "samples":{"schema":{"stack":0,"time":1,"threadCPUDelta":2},"data":[)" +
           samples + R"(]},"markers":{"data":[)" + markers + R"(]},"stackTable":{"schema":{"frame":0},"data":[)" +
           rows.join(',') + R"(]},"frameTable":{"schema":{"location":0},"data":[)" + rows.join(',') +
           R"(]},"stringTable":[")" + locations.join("\",\"") + "\"]}]}";
}

inline QByteArray allocationMarker(const char* type, int stack, double time, int bytes) {
    return QString::asprintf(R"([0,0,0,0,4,{"stack":{"samples":{"data":[[%d,%g]]}},"type":"%s allocation","size":%d}])",
                             stack, time, type, bytes)
        .toUtf8();
}

/// A processed profile whose threads each have one stack, and these further members.
inline QByteArray processedProfile(const QByteArray& meta, const QByteArrayList& threads) {
    QByteArray file = R"({"meta":{"preprocessedProfileVersion":47,)" + meta + R"(},"threads":[)";
    for (const QByteArray& thread : threads)
        file += R"j({"stringArray":["grind","git:host/mill:src/a.rs:0f3","sift (http://mill/b.js:4)"],)j"
                R"("frameTable":{"func":[0]},"stackTable":{"frame":[0],"prefix":[null]},)" +
                thread + "},";
    return file.chopped(1) + "]}";
}

} // namespace capview::test
