// What is read from real binaries, against what binutils say of them.

#include "model/code/binary.h"
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>
#include <QTest>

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

    void otherFilesAreNoBinaries() {
        shell("mkfifo pipe; : >empty");
        for (const char* name : {"a.c", "pipe", "empty", "missing", "."})
            QVERIFY(!open(name));
    }
};

QTEST_GUILESS_MAIN(BinaryTest)
#include "binary_test.moc"
