#pragma once

#include <QByteArray>
#include <QDataStream>
#include <QIODevice>
#include <QList>

#include <linux/perf_event.h>

namespace capview::test {

/// Writes what `perf record -o -` would, for the machines and options that the tests cannot record with.
class PerfStream {
public:
    static constexpr quint64 kUsualFields =
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
    struct Event {
        QByteArray name;
        quint64 fields = PERF_SAMPLE_CALLCHAIN; ///< Besides the usual ones.
        quint64 readFormat = 0, branchType = 0, registers = 0;
    };

    explicit PerfStream(QDataStream::ByteOrder order = QDataStream::LittleEndian) : order_(order) {
        bytes = numbers<quint64>({0x32454c4946524550, 16});
    }

    template <typename Number>
    QByteArray numbers(const QList<Number>& values) const {
        QByteArray packed;
        QDataStream out(&packed, QIODevice::WriteOnly);
        out.setByteOrder(order_);
        for (const Number value : values)
            out << value;
        return packed;
    }
    QByteArray words(const QList<quint64>& values) const { return numbers(values); }

    void add(quint32 type, quint16 flags, QByteArray body) {
        body = body.leftJustified((body.size() + 7) / 8 * 8, '\0');
        bytes += numbers<quint32>({type}) + numbers<quint16>({flags, quint16(body.size() + 8)}) + body;
    }
    /// Its id is its number, from 1. The attributes are longer than any kernel's so far.
    void addEvent(const Event& event) {
        const quint64 marksAllRecords = 1ULL << (order_ == QDataStream::BigEndian ? 63 - 18 : 18);
        const QByteArray attributes = numbers<quint32>({PERF_TYPE_RAW, 200}) +
                                      words({0, 1000, kUsualFields | event.fields, event.readFormat, marksAllRecords, 0,
                                             0, 0, event.branchType, event.registers});
        add(64, 0, attributes.leftJustified(200, '\0') + words({++events_}));
        add(78, 0, words({2, events_}) + event.name + '\0');
    }
    void addArchitecture(const QByteArray& name) {
        add(80, 0, words({6}) + numbers<quint32>({16}) + name.leftJustified(16, '\0'));
    }
    /// A record of the kernel's other than a sample.
    void addTimed(quint32 type, quint16 flags, quint32 process, quint64 time, const QByteArray& body) {
        add(type, flags,
            body.leftJustified((body.size() + 7) / 8 * 8, '\0') + numbers<quint32>({process, process}) +
                words({time, 1}));
    }
    void addMapping(quint32 process, quint64 time, quint64 start, quint64 size, const QByteArray& path) {
        addTimed(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, process, time,
                 numbers<quint32>({process, process}) + words({start, size, 0}) + path + '\0');
    }
    void addSample(quint32 process, quint64 time, quint64 address, const QByteArray& rest, quint64 event = 1) {
        add(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
            words({event, address}) + numbers<quint32>({process, process}) + words({time, 10}) + rest);
    }
    void addChain(quint32 process, quint64 time, const QList<quint64>& chain, quint64 event = 1) {
        addSample(process, time, chain.front(), words({quint64(chain.size())}) + words(chain), event);
    }

    QByteArray bytes;

private:
    QDataStream::ByteOrder order_;
    quint64 events_ = 0;
};

} // namespace capview::test
