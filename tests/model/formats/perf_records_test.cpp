// perf.data as other machines, newer kernels and unusual options write it.

#include "model/code/binary.h"
#include "tests/support/perf_stream.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QTest>

#include <random>

using namespace capview;
using namespace capview::test;

namespace {

/// A line for each stack with a cost of its own, in order: its modules, outermost first, and that cost.
QString stacksOf(const SharedSlice& slice) {
    const CallTree& tree = slice->tree();
    QStringList path, lines;
    for (NodeId node = 1; node < tree.size(); ++node) {
        const std::string_view module = slice->names().module(tree.function[node]);
        path = path.first(tree.depth[node] - 1) << QString::fromUtf8(module.empty() ? slice->nameOf(node) : module);
        if (const Cost self = slice->costs().self[node])
            lines += path.join(';') + " " + QString::number(self);
    }
    lines.sort();
    return lines.join('\n');
}

/// Process 7 has the modules a, b and c at 0x1000, 0x2000 and 0x3000.
PerfStream started(const QList<PerfStream::Event>& events = {{"cycles"}},
                   QDataStream::ByteOrder order = QDataStream::LittleEndian) {
    PerfStream stream(order);
    for (const PerfStream::Event& event : events)
        stream.addEvent(event);
    for (const int index : {0, 1, 2})
        stream.addMapping(7, 1, 0x1000 * (index + 1), 0x1000, QByteArray("/gone/") + char('a' + index));
    return stream;
}

} // namespace

class PerfRecordsTest : public QObject {
    Q_OBJECT

private slots:
    void eitherByteOrderIsReadAndAllKindsOfCoreCount() {
        for (const auto order : {QDataStream::LittleEndian, QDataStream::BigEndian}) {
            PerfStream stream = started({{"cpu_atom/cycles/P"}, {"cpu_core/cycles/P"}, {"dummy:u"}}, order);
            stream.addChain(7, 5, {0x1010, 0x2010});
            stream.addChain(7, 6, {0x1010, 0x2010}, 2);
            const SharedSlice slice = sliceOf(stream.bytes);
            QCOMPARE(stacksOf(slice), "b;a 20");
            QCOMPARE(slice->metric().name, "cycles:P");
            QCOMPARE(slice->profile().metrics.size(), 2U);
            QVERIFY(noticesOf(slice->profile()).contains("a (100 %). The file that ran is missing"));
            QVERIFY(!slice->profile().notices.isDamaged());
        }
    }

    /// Records are written in any order, as those of different processors are.
    void anAddressBelongsToWhatWasMappedThereLast() {
        std::mt19937 random(1);
        for (int round = 0; round < 30; ++round) {
            std::vector<std::function<void(PerfStream&)>> records;
            QMap<QString, int> costs;
            QStringList memory(64, "[unknown]");
            for (quint64 time = 1; time < 60; ++time) {
                const quint64 page = 1 + random() % 50, pages = 1 + random() % 12;
                const QString name = QString("m%1").arg(time);
                if (random() % 3 == 0) {
                    std::fill_n(memory.begin() + page, pages, name);
                    records.emplace_back([=](PerfStream& s) {
                        s.addMapping(7, time, page << 12, pages << 12, "/gone/" + name.toUtf8());
                    });
                } else {
                    costs[memory[page]] += 10;
                    records.emplace_back([=](PerfStream& s) { s.addChain(7, time, {page << 12}); });
                }
            }
            std::ranges::shuffle(records, random);
            PerfStream stream;
            stream.addEvent({"cycles"});
            for (const auto& write : records)
                write(stream);
            QStringList lines;
            for (const auto& [module, cost] : costs.asKeyValueRange())
                lines += module + " " + QString::number(cost);
            QCOMPARE(stacksOf(sliceOf(stream.bytes)), lines.join('\n'));
        }
    }

    void aChildInheritsItsParentsCodeUntilItRunsAnotherProgram() {
        PerfStream stream = started();
        const auto fork = [&](quint64 time) {
            stream.addTimed(PERF_RECORD_FORK, 0, 7, time, stream.numbers<quint32>({8, 7, 8, 7, 0, 0}));
        };
        fork(2);
        stream.addChain(8, 3, {0x1010});
        stream.addTimed(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 8, 4,
                        stream.numbers<quint32>({8, 8}) + "tool" + '\0');
        stream.addChain(8, 5, {0x1010});
        stream.addTimed(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, 8, 6, {});
        stream.addTimed(PERF_RECORD_SWITCH, 0, 8, 9, {});
        stream.addTimed(PERF_RECORD_EXIT, 0, 8, 11, stream.numbers<quint32>({8, 7, 8, 7, 0, 0}));
        fork(12);
        stream.addChain(8, 13, {0x2010});
        const SharedSlice slice = sliceOf(stream.bytes);
        QCOMPARE(stacksOf(slice), "[unknown] 10\na 10\nb 10");
        const Profile& profile = slice->profile();
        QCOMPARE(profile.dumps.size(), 2U);
        QVERIFY(profile.dumps[0].program == "tool" && profile.dumps[0].process.parent == 7);
        QVERIFY(profile.sections[0].running == std::vector<TimeRange>({{3, 6}, {9, 11}}));
    }

    void aDeferredChainCompletesItsSamples() {
        PerfStream stream = started();
        for (const quint64 cookie : {41, 41, 42})
            stream.addChain(7, 5, {0x1010, quint64(-640), cookie});
        stream.addTimed(22, 0, 7, 6, stream.words({41, 2, 0x2010, 0x3010}));
        QCOMPARE(stacksOf(sliceOf(stream.bytes)), "(cut off);a 10\nc;b;a 20");
    }

    void theProcessorsOwnCallStackIsUsed() {
        PerfStream stream = started(
            {{.name = "cycles", .fields = PERF_SAMPLE_BRANCH_STACK, .branchType = PERF_SAMPLE_BRANCH_CALL_STACK}});
        stream.addSample(7, 5, 0x1010, stream.words({2, 0x2010, 0x1000, 0, 0x3010, 0x2000, 0}));
        QCOMPARE(stacksOf(sliceOf(stream.bytes)), "c;b;a 10");
    }

    void aGroupsCountersWeighWhatTheyHaveGained() {
        const PerfStream::Event leader{"cycles", PERF_SAMPLE_READ, PERF_FORMAT_GROUP | PERF_FORMAT_ID};
        PerfStream stream = started({leader, {"instructions", leader.fields, leader.readFormat}});
        stream.addSample(7, 5, 0x1010, stream.words({2, 100, 1, 70, 2}));
        stream.addSample(7, 6, 0x2010, stream.words({2, 250, 1, 75, 2}));
        const SharedProfile profile = load(stream.bytes);
        QCOMPARE(stacksOf(sliceOf(profile)), "a 100\nb 150");
        QCOMPARE(profile->metrics[2].name, "instructions");
        QCOMPARE(profile->sections[0].total(2), 75);
    }

    void stacksOfOtherProcessorsAreUnwound_data() {
        QTest::addColumn<QByteArray>("architecture");
        QTest::addColumn<QByteArray>("code");
        QTest::addColumn<bool>("isNamed");
        const QByteArray arm = R"(
            leaf: .cfi_startproc; nop; ret; .cfi_endproc
            middle: .cfi_startproc; str x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 30, -16; bl leaf; nop; .cfi_endproc
            first: .cfi_startproc; .cfi_undefined 30; bl middle; nop; .cfi_endproc)";
        QTest::newRow("64-bit Arm") << QByteArray("aarch64") << arm << true;
        // A file that is cut off has lost the name, but perf's usual set of registers tells as much.
        QTest::newRow("64-bit Arm, cut off") << QByteArray("aarch64") << arm << false;
        QTest::newRow("32-bit x86") << QByteArray("i386") << QByteArray(R"(
            leaf: .cfi_startproc; nop; ret; .cfi_endproc
            middle: .cfi_startproc; push %ebx; .cfi_def_cfa_offset 8; call leaf; nop; .cfi_endproc
            first: .cfi_startproc; .cfi_undefined 8; call middle; nop; .cfi_endproc)")
                                    << true;
    }
    void stacksOfOtherProcessorsAreUnwound() {
        QFETCH(QByteArray, architecture);
        QFETCH(QByteArray, code);
        QFETCH(bool, isNamed);
        const QString source = writeFile(architecture + ".s", ".fill 256\n" + code), path = source + ".so";
        const Outcome built = runProgram("clang++", {"--target=" + architecture + "-linux-gnu", "-fuse-ld=mold",
                                                     "-nostdlib", "-shared", source, "-o", path});
        QVERIFY2(built.status == 0, built.err);
        const auto binary = code::Binary::open(path.toStdString());
        const auto& segment = *std::ranges::find_if(binary->file().segments(), &code::ElfFile::Segment::isCode);
        const auto at = [&](std::string_view name, int offset) {
            return std::ranges::find(binary->symbols().all(), name, &code::Symbol::name)->address + offset -
                   segment.address + segment.offset + 0x100000;
        };
        const bool isArm = architecture == "aarch64";
        PerfStream stream;
        if (isNamed)
            stream.addArchitecture(architecture);
        stream.addEvent({.name = "cycles",
                         .fields = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                         .registers = isArm ? (1ULL << 33) - 1 : 3 << 7});
        stream.addMapping(7, 1, 0x100000, 0x100000, path.toUtf8());
        const QByteArray registers = isArm ? stream.words({PERF_SAMPLE_REGS_ABI_64}) +
                                                 QByteArray(30 * sizeof(quint64), '\0') +
                                                 stream.words({at("middle", 8), 0x8000, at("leaf", 0)})
                                           : stream.words({PERF_SAMPLE_REGS_ABI_32, 0x8000, at("leaf", 0)});
        const QByteArray stack =
            isArm ? stream.words({at("first", 4), 0})
                  : stream.numbers<quint32>({quint32(at("middle", 6)), 0, quint32(at("first", 5)), 0});
        stream.addSample(7, 5, at("leaf", 0), registers + stream.words({16}) + stack + stream.words({16}));
        QCOMPARE(outline(*sliceOf(stream.bytes)), "first 0 10\n middle 0 10\n  leaf 10 10\n");
    }

    void lossesAreNoticesAndFlawsAreDamage() {
        PerfStream stream = started();
        stream.addChain(7, 5, {0x1010});
        stream.addTimed(PERF_RECORD_LOST, 0, 7, 6, stream.words({1, 3}));
        stream.addTimed(PERF_RECORD_LOST_SAMPLES, 0, 7, 7, stream.words({3}));
        stream.addTimed(PERF_RECORD_THROTTLE, 0, 7, 8, stream.words({8, 1, 1}));
        stream.add(99, 0, "a kind of record from the future");
        const SharedProfile sound = load(stream.bytes);
        QVERIFY(noticesOf(*sound).contains("lost 3 samples (75.0 %)") && noticesOf(*sound).contains("paused sampling"));
        QVERIFY(!sound->notices.isDamaged() && sound->dumps[0].isIncomplete);

        const qsizetype whole = stream.bytes.size();
        stream.addSample(7, 9, 0x2010, stream.words({1000}));
        for (const QByteArray& flawed :
             {stream.bytes, stream.bytes.chopped(3), stream.bytes.left(whole) + QByteArray(64, '\0')}) {
            const SharedSlice slice = sliceOf(flawed);
            QCOMPARE(stacksOf(slice), "a 10");
            QVERIFY(slice->profile().notices.isDamaged());
        }
    }
};

QTEST_GUILESS_MAIN(PerfRecordsTest)
#include "perf_records_test.moc"
