// What is read from real binaries, against what binutils say of them.

#include "model/code/binary.h"
#include "model/code/debug_info.h"
#include "model/code/listed_names.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <QTest>

#include <elf.h>

#include <ranges>

using namespace capview;
using namespace capview::code;
using namespace capview::test;

class BinaryTest : public QObject {
    Q_OBJECT

    QString folder_;

    QByteArray shell(const QString& command) {
        const Outcome outcome = runProgram("sh", {"-ec", command}, {}, folder_);
        if (outcome.status != 0)
            qFatal("%s", outcome.err.constData());
        return outcome.out;
    }
    std::unique_ptr<Binary> open(const QString& name, std::string_view buildId = {}) {
        return Binary::open((folder_ + '/' + name).toStdString(), buildId);
    }
    static QStringList filesOf(const Binary& binary, std::string_view name) {
        QStringList files;
        for (const Symbol& symbol : binary.symbols().all())
            if (symbol.name == name)
                files << QString::fromUtf8(symbol.file);
        return files;
    }

private slots:
    void initTestCase() {
        writeFile("a.c", "static int step(void) { return 1; }\nint first(void) { return step(); }\n"
                         "int __first(void) __attribute__((alias(\"first\")));\n");
        folder_ =
            QFileInfo(writeFile("b.c", "static int step(void) { return 2; }\nint main() { return step(); }\n")).path();
        qputenv("PERF_BUILDID_DIR", (folder_ + "/cache").toUtf8());
        shell("gcc -g -Wl,--build-id a.c b.c -o whole; strip whole -o bare");
    }

    void symbolsAreThoseOfNm() {
        const auto binary = open("whole");
        const QByteArrayList words = shell("nm -S whole | grep ' first$'").split(' ');
        const Address start = words[0].toULongLong(nullptr, 16), size = words[1].toULongLong(nullptr, 16);
        QCOMPARE(binary->symbols().at(start + size - 1)->name, "first");
        QCOMPARE(binary->symbols().at(start)->size, size);
        QVERIFY(!binary->symbols().at(0));
        QCOMPARE(filesOf(*binary, "step"), QStringList({"a.c", "b.c"}));
        QCOMPARE(filesOf(*binary, "main"), QStringList{""});
        QVERIFY(binary->symbols().isComplete());
        QVERIFY(shell("objdump -d whole | grep -A1 first.:")
                    .contains('\t' + QByteArray::fromStdString(hexDigits(binary->file().bytesAt(start).substr(0, 1)))));
    }

    void strippedCodeHasTheUnwindRangesOfReadelf() {
        const auto binary = open("bare");
        QVERIFY(!binary->symbols().isComplete());
        std::size_t count = 0;
        for (const auto& match : QRegularExpression(R"(pc=(\w+)\.\.(\w+))").globalMatch(shell("readelf -wf bare"))) {
            const UnwindRange* range = binary->unwindRangeAt(match.captured(2).toULongLong(nullptr, 16) - 1);
            QVERIFY(range);
            QCOMPARE(range->address, match.captured(1).toULongLong(nullptr, 16));
            ++count;
        }
        QVERIFY(count >= 4);
        QCOMPARE(binary->unwindRanges().size(), count);
    }

    void aDebugLinkLendsNamesOnlyFromTheSameBuild() {
        for (const QString id : {"sha1", "none"}) {
            const QString link = "gcc -g -Wl,--build-id=" + id;
            shell(link + " a.c b.c -o full; objcopy --only-keep-debug full names; "
                         "objcopy -S --add-gnu-debuglink=names full linked");
            QCOMPARE(filesOf(*open("linked"), "step").size(), 2);
            shell(link + " b.c a.c -o full; objcopy --only-keep-debug full names");
            QCOMPARE(filesOf(*open("linked"), "step").size(), 0);
        }
    }

    void aBuildIdFindsPerfsCopyAndNeverARebuiltFile() {
        const std::string id = open("whole")->file().buildId();
        QVERIFY(shell("readelf -n whole").contains("Build ID: " + QByteArray::fromStdString(id)));
        shell("gcc -Wl,--build-id b.c -o rebuilt");
        QVERIFY(!open("rebuilt", id));
        const QString copy = QString::fromStdString(inPerfCache(id, "elf"));
        QVERIFY(QDir().mkpath(QFileInfo(copy).path()) && QFile::copy(folder_ + "/whole", copy));
        QCOMPARE(filesOf(*open("rebuilt", id), "first").size(), 1);
    }

    void namesPackedIntoAStrippedFileAreRead() {
        shell("objcopy --only-keep-debug whole small; strip -g small; xz -f small; "
              "objcopy --add-section .gnu_debugdata=small.xz bare packed");
        QCOMPARE(filesOf(*open("packed"), "step").size(), 2);
    }

    void aServerIsAskedOnlyWhenTheUserSaysSo() {
        const QString id = QString::fromStdString(open("whole")->file().buildId());
        shell("mkdir -p server/buildid/" + id + "; cp whole server/buildid/" + id + "/debuginfo");
        qputenv("DEBUGINFOD_URLS", ("file://" + folder_ + "/server").toUtf8());
        qputenv("DEBUGINFOD_CACHE_PATH", (folder_ + "/downloads").toUtf8());
        QCOMPARE(filesOf(*open("bare"), "step").size(), 0);
        qputenv("CAPVIEW_DEBUGINFOD", "1");
        const QStringList files = filesOf(*open("bare"), "step");
        for (const char* variable : {"CAPVIEW_DEBUGINFOD", "DEBUGINFOD_URLS", "DEBUGINFOD_CACHE_PATH"})
            qunsetenv(variable);
        QCOMPARE(files.size(), 2);
    }

    void linesAndInliningAreThoseOfAddr2line_data() {
        QTest::addColumn<QString>("compiler");
        for (const char* compiler :
             {"g++ -g", "g++ -gdwarf-4 -gz", "g++ -g -flto", "clang++ -g", "g++ -g -gsplit-dwarf"})
            QTest::newRow(compiler) << compiler;
    }
    void linesAndInliningAreThoseOfAddr2line() {
        QFETCH(QString, compiler);
        writeFile("nest.cpp", R"(
            volatile int sink;
            namespace { struct Mill { void grind(int n) { while (n--) sink = n; } }; }
            template <typename Work> [[gnu::noinline]] void twice(Work work) { work(1); sink = 3; work(sink); }
            int main(int count, char**) {
                twice([=](int n) { Mill().grind(n * count); });
                [=]() __attribute__((noinline)) { Mill().grind(count); }();
            })");
        // addr2line reads no split data, so it gets the same code built without.
        shell(compiler + " -O2 -Wl,--build-id=none nest.cpp -o nest; " + QString(compiler).remove("-gsplit-dwarf") +
              " -O2 -Wl,--build-id=none nest.cpp -o plain");
        const auto binary = open("nest");
        std::vector<Address> addresses;
        QString command = "addr2line -a -i -e plain";
        for (const Symbol& symbol : binary->symbols().all())
            for (Address at = 0; (symbol.name == "main" || symbol.name.starts_with("_Z")) && at < symbol.size; ++at)
                command += " " + QString::number(addresses.emplace_back(symbol.address + at), 16);
        DebugInfo info(binary->debugFile());
        QString own;
        QSet<QString> names;
        for (const SourceFrames& frames : info.framesAt(addresses)) {
            own += '\n';
            for (const SourceFrame& frame : std::views::reverse(frames)) {
                QCOMPARE(frame.file, (folder_ + "/nest.cpp").toStdString());
                own += QString(" %1").arg(frame.line);
                names += QString::fromStdString(frame.function->name);
            }
        }
        QString theirs;
        for (const QByteArray& line : shell(command).trimmed().split('\n'))
            theirs += line.startsWith("0x")
                          ? "\n"
                          : " " + QString::number(line.mid(line.lastIndexOf(':') + 1).split(' ')[0].toInt());
        QCOMPARE(own, theirs);
        QVERIFY(names.contains("(anonymous namespace)::Mill::grind") ||
                names.contains("_ZN12_GLOBAL__N_14Mill5grindEi"));
    }

    void stubsHaveTheNamesThatObjdumpGives() {
        writeFile("calls.c", "#include <stdio.h>\n#include <unistd.h>\nint main() { return puts(\"\") + getpid(); }");
        for (const QString options : {"", "-fcf-protection -Wl,-z,ibtplt", "-Wl,-z,now"}) {
            shell("gcc calls.c -o calls " + options);
            const auto binary = open("calls");
            if (binary->file().machine() != EM_X86_64)
                QSKIP("stubs are named for x86-64 only");
            const Address stub = shell("objdump -d calls | grep '<getpid@plt>:'").left(16).toULongLong(nullptr, 16) + 5;
            QCOMPARE(stubNames(*binary, {&stub, 1}).front().name, "getpid@plt");
        }
    }

    void listsNameTheAddressesWithinTheirEntries() {
        const auto joined = [](const std::vector<ListedName>& names) {
            std::string text;
            for (const ListedName& each : names)
                text += each.name + ",";
            return text;
        };
        const std::vector<Address> addresses{0xff, 0x100, 0x118, 0x130, 0x900000};
        QCOMPARE(joined(jitNames("100 20 old\n0x110 0x10 JS:*hot a.js:1\r\nrubbish\n", addresses)),
                 ",old,JS:*hot a.js:1,,,");
        QCOMPARE(joined(kernelNames("120 t late\t[ext4]\n100 T early\n110 d data\n", addresses)),
                 ",early,early,late,,");
        QCOMPARE(joined(kernelNames("0000 T hidden\n", addresses)), ",,,,,");
    }

    void otherFilesAreNoBinaries() {
        shell("mkfifo pipe; : >empty");
        for (const char* name : {"a.c", "pipe", "empty", "missing", "."})
            QVERIFY(!open(name));
    }
};

QTEST_GUILESS_MAIN(BinaryTest)
#include "binary_test.moc"
