// `record --sample`, on real programs under real perf.

#include "tests/app/recorder/workspace.h"
#include "tests/support/profiles.h"

#include <QTest>

#include <csignal>

using namespace capview;
using namespace capview::test;

namespace {

/// `spin` uses so many milliseconds of processor time, however busy the machine is.
const QByteArray kPrelude = R"(
    #include <pthread.h>
    #include <stdio.h>
    #include <time.h>
    #include <unistd.h>
    #define F __attribute__((noinline))
    static volatile long sink;
    static long now(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1000 + t.tv_nsec / 1000000; }
    F void spin(long time) { for (time += now(); now() < time;) for (int n = 0; n < 3000000; ++n) sink += n; }
)";

double shareOf(const SharedSlice& slice, std::string_view function) {
    return static_cast<double>(rowOf(*slice, function).total) / slice->total();
}

} // namespace

class SamplingTest : public QObject {
    Q_OBJECT

    std::optional<Workspace> here_;
    bool maySample_ = false;

    QString build(const QByteArray& source, const QStringList& options = {}) {
        here_->write("job.c", kPrelude + source);
        const Outcome built = here_->run(QStringList{"gcc", "-O2", "-g", "-pthread", "job.c", "-o", "job"} + options);
        QTest::qVerify(built.status == 0, "built", built.err, __FILE__, __LINE__);
        return here_->path("job");
    }
    Outcome sample(const QStringList& command, const QStringList& options = {}) {
        return here_->record(command, QStringList{"--sample"} + options);
    }
    SharedSlice result(const QString& name = "out.cap") {
        return sliceOf(std::make_shared<Profile>(here_->load(name)));
    }
    void fakePerf(const QByteArray& script) {
        here_->write("bin/perf", "#!/bin/sh\n" + script);
        QFile::setPermissions(here_->path("bin/perf"), QFile::ReadOwner | QFile::ExeOwner);
    }

private slots:
    void initTestCase() {
        maySample_ =
            Workspace().run({"perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "true"}).status == 0;
    }
    void init() {
        here_.emplace();
        if (!maySample_ && !QByteArray(QTest::currentTestFunction()).startsWith("explains"))
            QSKIP("this system does not allow perf to sample");
    }

    void explainsWhyItCannotSampleAndRunsNothing() {
        here_->write("out.cap", "earlier");
        const QStringList command =
            QStringList{"PATH=" + here_->path("bin")} + Workspace::recording({"/bin/sh", "-c", ": >ran"}, {"--sample"});
        QVERIFY(here_->run(command).err.contains("needs perf, which is not installed"));
        fakePerf("echo Access is limited. >&2\nexit 255\n");
        const Outcome outcome = here_->run(command);
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.err.contains("perf_event_paranoid") && outcome.err.contains("Access is limited."),
                 outcome.err);
        QVERIFY(!here_->has("ran"));
        QCOMPARE(here_->read("out.cap"), "earlier");
    }

    void explainsWrongOptions() {
        for (const QString options : {"--pid=1", "--sample --duration=soon", "--sample --duration=0",
                                      "--sample --unwind=lbr", "--sample --frequency=-5", "--sample --pid=1"})
            QCOMPARE(here_->record({"true"}, options.split(' ')).status, 2);
        QVERIFY(sample({}, {"--pid=999999999"}).err.contains("there is no process 999999999"));
    }

    void theFileHasNamesLinesAndTimesAndNeedsNoBinary() {
        const QString job =
            build("int main(int c, char** v) { char own[64]; snprintf(own, 64, \"%s\", getenv(\"KEY\"));\n"
                  "usleep(1000); spin(200); return own[0] == 'x'; }",
                  {"-include", "stdlib.h"});
        const Outcome outcome = here_->run(QStringList{"KEY=on-the-stack"} + Workspace::recording({job}, {"--sample"}));
        QVERIFY2(outcome.err.contains(" samples in 1 thread"), outcome.err);
        QVERIFY(QFile::remove(job));
        const SharedSlice slice = result();
        QVERIFY(shareOf(slice, "main") > 0.8 && shareOf(slice, "spin") > 0.8);
        const Profile& profile = slice->profile();
        QCOMPARE(slice->metric().kind, Metric::Kind::Processor);
        const Section& section = profile.sections.front();
        QCOMPARE(section.total(*slice->metric().sampleCounts), Cost(section.samples.size()));
        // Without its sleep, the program might never leave the processor, and perf would note no switch.
        QVERIFY(section.running.size() >= 2 && section.samples.time[0] >= section.running.front().start);
        bool hasCall = false;
        for (const SiteId id : section.sitePaths.site)
            hasCall |= id != kNoSite && profile.functions.name(profile.sites[id].function) == "main" &&
                       profile.sites[id].line == kPrelude.count('\n') + 2;
        QVERIFY(hasCall);
        QVERIFY(!here_->read("out.cap").contains("on-the-stack") && here_->read("out.cap").size() < 40'000);
        QCOMPARE(QDir(here_->path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot),
                 QStringList({"job.c", "out.cap"}));
        QVERIFY(!(QFile::permissions(here_->path("out.cap")) & (QFile::ReadGroup | QFile::ReadOther)));
    }

    void callersAreFoundBeyondLargeFramesWithUntouchedPages() {
        sample({build(R"(
            F void inner(void) { volatile char room[25000]; room[0] = 1; spin(300); sink = room[0]; }
            F void outer(void) { volatile char room[25000]; room[0] = 1; inner(); sink = room[0]; }
            F void* worker(void* none) { outer(); return none; }
            int main() { pthread_t t; pthread_create(&t, 0, worker, 0); pthread_join(t, 0); })",
                      {"-fno-stack-clash-protection"})});
        QVERIFY(shareOf(result(), "worker") > 0.8);
    }

    void stacksThatAreTooDeepSitUnderOneBox() {
        const QString job = build("F void down(int n) { if (n) down(n - 1); else spin(150); sink++; }\n"
                                  "int main() { down(9000); sink++; }",
                                  {"-fno-omit-frame-pointer"});
        for (const QString way : {"dwarf", "fp"}) {
            sample({job}, {"--unwind=" + way});
            const SharedSlice slice = result();
            QVERIFY(shareOf(slice, "(cut off)") > 0.8);
            QVERIFY(noticesOf(slice->profile()).contains("% of the cost is under (cut off)"));
        }
    }

    void theProgramRunsAsItDoesAlone() {
        const QStringList command{"sh", "-c",
                                  "env; cat; ls /proc/$$/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; exit 5"};
        const Outcome alone = here_->run(command, "input");
        const Outcome sampled = here_->run(Workspace::recording(command, {"--sample"}), "input");
        QCOMPARE(sampled.status, 5);
        QCOMPARE(sampled.out, alone.out);
    }

    void eachProcessHasItsNameAndParent() {
        build("int main() { if (fork()) { spin(60); wait(0); } else execl(\"./a-rather-long-program-name\", \"x\", "
              "NULL); }",
              {"-include", "sys/wait.h"});
        QVERIFY(QFile::rename(here_->path("job"), here_->path("parent")));
        QVERIFY(QFile::rename(build("int main() { spin(60); }"), here_->path("a-rather-long-program-name")));
        sample({"./parent"});
        const Profile profile = here_->load();
        QCOMPARE(profile.dumps.size(), 2U);
        QCOMPARE(profile.dumps[0].program, "parent");
        QCOMPARE(profile.dumps[1].program, "a-rather-long-program-name");
        QCOMPARE(profile.dumps[1].process.parent, profile.dumps[0].process.id);
    }

    void aRunningProcessIsSampledAndLeftRunning() {
        QProcess job, record;
        here_->start(job, {build("int main() { puts(\"up\"); fflush(stdout); spin(60000); }")});
        nextLine(job);
        const QString process = "--pid=" + QString::number(job.processId());
        QCOMPARE(sample({}, {process, "--duration=700ms", "--frequency=2000"}).status, 0);
        QVERIFY(shareOf(result(), "main") > 0.9);
        QCOMPARE(result()->total(), 500'000 * result()->profile().sections[0].total(1));

        here_->start(record, Workspace::recording({}, {"--sample", process}));
        record.setReadChannel(QProcess::StandardError);
        QVERIFY(nextLine(record).contains("Ctrl-C"));
        kill(record.processId(), SIGINT);
        QVERIFY(record.waitForFinished());
        QCOMPARE(record.exitCode(), 0);
        QVERIFY(here_->has("out.cap.old"));
        QVERIFY(!job.waitForFinished(1));
        job.kill();
        job.waitForFinished();
    }

    void afterTheDurationTheFileIsWrittenAndTheProgramRunsOn() {
        QCOMPARE(sample({"sh", "-c", "until [ -s out.cap ]; do sleep 0.02; done; exit 7"}, {"--duration=0.1"}).status,
                 7);
    }

    void otherEventsAreSampledAndUnknownOnesRefused() {
        const QString job = build("int main() { spin(30); }");
        sample({job}, {"--event=page-faults", "--event=task-clock"});
        QVERIFY(result()->metric().name.starts_with("task-clock"));
        QVERIFY(result()->profile().metrics[0].name.starts_with("page-faults"));
        const Outcome outcome = sample({job}, {"--event=nonesuch"});
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.err.contains("nonesuch") && outcome.err.contains("perf list"), outcome.err);
    }

    void aNameEndingInDataKeepsPerfsOwnFile() {
        QCOMPARE(
            here_->run({CAPVIEW_BINARY, "record", "--sample", "-o", "own.data", build("int main() { spin(100); }")})
                .status,
            0);
        QVERIFY(here_->read("own.data").startsWith("PERFILE2"));
        QVERIFY(shareOf(result("own.data"), "spin") > 0.7);
    }

    void perfsWarningsAndChildrenThatLiveOnStayWithTheFile() {
        const QByteArray perf = here_->run({"sh", "-c", "command -v perf"}).out.trimmed();
        fakePerf("echo Mind the gap. >&2\nexec " + perf + " \"$@\"\n");
        here_->run(QStringList{"PATH=" + here_->path("bin") + ":" + qEnvironmentVariable("PATH")} +
                   Workspace::recording({"sh", "-c", "(while [ -e bin/perf ]; do sleep 0.05; done) >&- 2>&- &"},
                                        {"--sample"}));
        const QString notices = noticesOf(here_->load());
        QVERIFY2(notices.contains("perf warns: Mind the gap.") && notices.contains("lived on"), qPrintable(notices));
    }
};

QTEST_GUILESS_MAIN(SamplingTest)
#include "sampling_test.moc"
