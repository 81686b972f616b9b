// Findings that sum a kind of cost, spikes, and what findings keep quiet about.
#include "model/findings/findings.h"
#include "tests/support/profiles.h"

#include <QRegularExpression>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

/// Without the paths, which nearly every profile has.
QStringList sentences(const QByteArray& content) {
    QStringList all;
    for (const Finding& finding : findingsOf(*sliceOf(content)))
        if (finding.kind > Finding::Kind::WorkingPath)
            all += QString::fromStdString(finding.title + ": " + finding.sentence);
    return all;
}

/// A thousand calls of `serve` that take 100 µs, of which two spend 5 ms more in `lookUp`.
QByteArray traceWithSpikes() {
    QString events = "[";
    const QString event = R"({"ph":"X","name":"%1","tid":1,"ts":%2,"dur":%3},)";
    for (int call = 0; call < 1000; ++call) {
        const int more = call % 400 == 399 ? 5000 : 0;
        events += event.arg("serve").arg(call * 10'000).arg(100 + more) +
                  event.arg("lookUp").arg(call * 10'000 + 10).arg(20 + more);
    }
    return events.chopped(1).toUtf8() + "]";
}

} // namespace

class DiagnosesTest : public QObject {
    Q_OBJECT

private slots:
    void allocationIsOneFindingWithTheUsersFunctions() {
        const QByteArray stacks = "main;index;std::vector<int>::push_back(int&&);operator new(unsigned long);malloc;"
                                  "_int_malloc;malloc_consolidate 200\nmain;index;__GI___libc_free;_int_free 40\n"
                                  "main;label;malloc 90\nmain;rare;malloc 3\nmain;crunch 300\nmain;draw 367\n";
        QCOMPARE(sentences(stacks),
                 QStringList({"High self cost: draw costs 367 samples (36.7 %) by itself.",
                              "Allocation: 333 samples (33.3 %) goes to allocating and freeing memory, for index "
                              "(24.0 %) and label (9.0 %).",
                              "High self cost: crunch costs 300 samples (30.0 %) by itself."}));
    }

    void eachCauseIsKnown_data() {
        QTest::addColumn<QByteArray>("calls");
        QTest::addColumn<QString>("sentence");
        const auto row = [](const char* calls, const QString& title, const QString& activity) {
            QTest::newRow(calls) << QByteArray(calls)
                                 << title + ": 90 samples (90.0 %) goes to " + activity + ", for work.";
        };
        row("operator delete[](void*)", "Allocation", "allocating and freeing memory");
        row("runtime.newobject;runtime.mallocgc", "Allocation", "allocating and freeing memory");
        row("__memmove_avx_unaligned_erms", "Copying", "copying");
        row("geo::Mesh<int>::Mesh(geo::Mesh<int> const&)", "Copying", "copying");
        row("Mesh::operator=(Mesh const&)", "Copying", "copying");
        row("__cxa_throw;_Unwind_RaiseException;[unknown]", "Exceptions", "throwing and catching exceptions");
        row("std::mutex::lock();pthread_mutex_lock;futex_wait_[k]", "Waits for locks",
            "locks and conditions, as in std::mutex::lock");
        row("asm_exc_page_fault_[k];clear_page_[k]", "Kernel", "the kernel, mostly through page faults");
    }
    void eachCauseIsKnown() {
        QFETCH(QByteArray, calls);
        QFETCH(QString, sentence);
        QCOMPARE(sentences("main;work;" + calls + " 90\nmain;a 4\nmain;b 3\nmain;c 3\n"), QStringList{sentence});
    }

    void aKernelsOwnProfileNamesItsFunctions() {
        const QStringList found = sentences("schedule_[k];pick_task_[k] 70\nschedule_[k];switch_to_[k] 30\n");
        QCOMPARE(found.filter("High self cost").size(), 2);
    }

    void aCauseInsideALibraryNamesWhereItArises() {
        QByteArray samples;
        const auto add = [&](int count, const QByteArrayList& frames) {
            for (; count > 0; --count) {
                samples += "nm 1 1.0: 1 cycles:\n";
                for (const QByteArray& frame : frames)
                    samples += "\t1 " + frame + "\n";
                samples +=
                    "\t1 lookFor (/usr/lib/libbfd.so)\n\t1 findLine (/usr/lib/libbfd.so)\n\t1 main (/bin/nm)\n\n";
            }
        };
        add(50, {"walk ([kernel.kallsyms])", "open (/lib/libc.so.6)", "fopen (/lib/libc.so.6)",
                 "exists (/usr/lib/libbfd.so)"});
        add(40, {"walk ([kernel.kallsyms])", "readlink (/lib/libc.so.6)"});
        const std::vector<Finding> found = findingsOf(*sliceOf(samples));
        QVERIFY2(found.at(0).sentence.ends_with(
                     "the kernel, mostly through open and readlink, for main. Nearly all of it is under lookFor."),
                 found[0].sentence.c_str());
        QVERIFY2(found.at(1).sentence.find("lookFor (100 %) › exists (55.6 %) › … › open,") != std::string::npos,
                 found[1].sentence.c_str());
    }

    void selfCostNamesItsLineOrWhomTheRuntimeWorksFor() {
        QCOMPARE(sentences("main;tidy;std::sort() 70\nmain;load;std::sort() 30\n"),
                 QStringList{"High self cost: std::sort costs 100 samples (100 %) by itself, mostly for tidy."});
        const QByteArray profile =
            QByteArray(
                "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2]},{'id':2,'hitCount':100,"
                "'callFrame':{'functionName':'grind','url':'file:///src/mill.js','lineNumber':1},"
                "'positionTicks':[{'line':3,'ticks':20},{'line':7,'ticks':80}]}],'startTime':0,'endTime':100000}")
                .replace('\'', '"');
        QVERIFY2(sentences(profile).value(0).endsWith("by itself, most of it on line 7 of mill.js."),
                 qPrintable(sentences(profile).join('|')));
    }

    void anAddressKeepsItsModulesVersion() {
        for (const auto& [name, brief] : {std::pair{"python3.11+0x1f0", "python3.11+0x1f0"},
                                          {"_json.cpython-311.so+0x7ba0", "_json+0x7ba0"},
                                          {"libfoo++.so.6+0x10", "libfoo+++0x10"}})
            QCOMPARE(sentences(QByteArray("main;") + name + " 99\n").value(0).section(' ', 3, 3), brief);
    }

    void callsThatTookNoTimeAreNotSaidToTakeNone() {
        const QStringList found = sentences(capDump({"0 m:main 1 10000000 9940000\n"
                                                     "1 m:serve 100000 60000 0 0 0 20000\n"
                                                     "2 m:rehash 3 60000 60000 20000 20000 20000"}));
        QCOMPARE(found.filter("slow"),
                 QStringList{"Rare slow calls: 3 of 100,000 calls of serve took 20.0 ms on average, "
                             "where most are too short to time. Only they called rehash."});
    }

    void likeNamesAreNoCause() {
        for (const QByteArray name : {"Pool::free()", "freeze", "Mesh::Mesh(Shape const&)", "memcpy_test"})
            QVERIFY2(sentences("main;" + name + " 100\n").join('|').startsWith("High self cost"), name);
    }

    void idleWorkersAreNoFindingAndHideNone() {
        QList<QByteArray> threads(30, "0 shop:worker 1 9000 0\n1 libc:pthread_cond_wait 1 9000 9000");
        threads.prepend("0 shop:main 1 9000 0\n1 shop:load 1 9000 6000\n2 libc:malloc 50 3000 3000");
        QCOMPARE(sentences(capDump(threads)),
                 QStringList({"High self cost: load costs 6.00 ms (66.7 % without idle threads) by itself.",
                              "Allocation: 3.00 ms (33.3 % without idle threads) goes to allocating and freeing "
                              "memory, for load."}));
        for (const Finding& finding : findingsOf(*sliceOf(capDump(threads))))
            QVERIFY(finding.sentence.find("cond_wait") == std::string::npos);
        QVERIFY(sentences("main;pthread_cond_wait 100\n").join('|').startsWith("Waits for locks"));
    }

    void aPathIsAsLongAsItsSamplesSupport() {
        const SharedSlice slice = sliceOf("main;a;x 9\nmain;a;y 8\nmain;a;z 8\nmain;b 7\n");
        QCOMPARE(findingsOf(*slice).at(0).node, nodeOf(*slice, "a"));
    }

    void aScriptsCallOfALibrarysWaitIsOne() {
        const QByteArray script = R"json({"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
            {"id":2,"callFrame":{"functionName":"time.sleep"},"hitCount":90}],"startTime":0,"endTime":90})json";
        QVERIFY(sentences(script).join('|').startsWith("Sleeps"));
    }

    void aHandfulOfSamplesSupportsNothing() {
        const SharedSlice few = sliceOf("main;parse;malloc 5\nmain;draw 12\n");
        QVERIFY(findingsOf(*few).empty());
        QCOMPARE(whyNoFindings(*few), "With 17 samples, there are too few to tell what stands out.");
        QCOMPARE(whyNoFindings(*sliceOf("main 9223372036854775807\n")), "Nothing stands out.");
        QCOMPARE(sentences("main;parse;malloc 5\nmain;draw 45\n"),
                 QStringList{"High self cost: draw costs 45 samples (90.0 %) by itself."});
    }

    void aSpikeNamesWhatOnlyTheSlowCallsDid() {
        const QStringList found = sentences(capDump({"0 m:main 1 10060000 0\n"
                                                     "1 m:serve 100000 10060000 9000000 100 90 20100\n"
                                                     "2 m:insert 100000 1060000 1000000 10 9 20010\n"
                                                     "3 m:rehash 3 60000 60000 20000 20000 20000"}));
        QCOMPARE(found.filter("slow"), QStringList{"Rare slow calls: 3 of 100,000 calls of serve took 20.1 ms on "
                                                   "average, where 100 µs is usual. Only they called rehash."});
    }

    void aSpikeInATraceNamesWhereItsTimeWent() {
        QCOMPARE(
            sentences(traceWithSpikes()).filter("Rare").replaceInStrings(QRegularExpression("where .* usual"), "…"),
            QStringList{"Rare slow calls: 2 of 1,000 calls of serve took 5.10 ms on average, …. The time went "
                        "to lookUp."});
    }

    void aSpikeLeadsToItsOwnCall() {
        QString events = R"([{"ph":"X","name":"serve","tid":2,"ts":0,"dur":50000},)"
                         R"({"ph":"X","name":"main","tid":1,"ts":0,"dur":1000000},)"
                         R"({"ph":"X","name":"flush","tid":1,"ts":500010,"dur":5000})";
        for (int call = 0; call < 100; ++call)
            events += QString(R"(,{"ph":"X","name":"serve","tid":1,"ts":%1,"dur":%2})")
                          .arg(call * 10'000)
                          .arg(call == 50 ? 5100 : 100);
        const std::vector<Finding> findings = findingsOf(*sliceOf(events.toUtf8() + "]"));
        const auto spike = std::ranges::find(findings, Finding::Kind::Spike, &Finding::kind);
        QVERIFY(spike != findings.end());
        QCOMPARE(spike->moment.value_or(TimedCall()).span.start, 500'010'000);
    }

    void aCallIsNoSpikeAmongManyAsLong() {
        const auto spikesWith = [](int longCalls) {
            const QByteArray total = QByteArray::number(2000 + 1000 + 4000 * longCalls);
            QByteArray dump = capDump({"0 m:parse 100 " + total + " " + QByteArray::number(total.toInt() - 2000) +
                                       " 10 10 4000\n1 m:cast 1 2000 2000"},
                                      "CapView format: 2\n");
            dump.insert(dump.indexOf("<<<<"), "\n[Spreads]\t1\n1\t10000\t" + QByteArray::number(100 - longCalls) +
                                                  "\t4000000\t" + QByteArray::number(longCalls) + "\n\n");
            return sentences(dump).filter("Only it called cast").size();
        };
        QCOMPARE(spikesWith(1), 1);
        QCOMPARE(spikesWith(30), 0);
    }

    void oneSlowCallIsToldOnce() {
        QString events = R"([{"ph":"X","name":"serve","tid":1,"ts":900000,"dur":90000})";
        for (int call = 0; call < 900; ++call)
            events += QString(R"(,{"ph":"X","name":"serve","tid":1,"ts":%1,"dur":100})")
                          .arg(call * 1200 + (call >= 750) * 100'000);
        QCOMPARE(sentences(events.toUtf8() + "]").filter("slow").size(), 1);
    }

    void settingUpAndEvenCallsAreNoSpikes() {
        QCOMPARE(sentences(capDump({"0 m:serve 10000 1005000 1000000 5100 90 120\n1 m:setUp 1 5000 5000"}))
                     .filter("are slow"),
                 QStringList());
        QCOMPARE(sentences(capDump({"0 m:serve 100 200000 200000 2000 1500 2500"})).filter("slow"), QStringList());
    }

    void aCallThatOnlyLackedAProcessorIsNoSpike() {
        const auto withWaiting = [](int waiting) {
            const QByteArray header = "CapView format: 2\n\n[Metrics]\t2\n1\ttime\tns\t0\telapsed\ttimed\n"
                                      "2\twaiting\tns\t0\twaiting\tsampled\n";
            QByteArray dump = capDump({"0 m:serve 10000 1010000 1000000 100 90 5100\n1 m:log 2 10000 10000"}, header);
            dump.insert(dump.indexOf("<<<<"), "\n[Costs]\t1\n2\t\t\t" + QByteArray::number(waiting) + "\n\n");
            return sentences(dump).filter("Rare slow").size();
        };
        QCOMPARE(withWaiting(1000), 1);
        QCOMPARE(withWaiting(9'900'000), 0);
    }
};

QTEST_GUILESS_MAIN(DiagnosesTest)
#include "diagnoses_test.moc"
