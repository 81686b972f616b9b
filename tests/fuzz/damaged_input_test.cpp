#include "tests/fuzz/target.h"

#include <QDir>
#include <QRegularExpression>
#include <QTest>

#include <random>

using namespace capview::test;

namespace {

/// Cuts, changes, drops or repeats a piece.
QByteArray damaged(QByteArray bytes, std::mt19937& random) {
    const qsizetype at = random() % bytes.size(), length = random() % 40;
    switch (random() % 4) {
    case 0:
        return bytes.left(at);
    case 1:
        return bytes.replace(at, 1, QByteArray(1, static_cast<char>(random())));
    case 2:
        return bytes.remove(at, length);
    default:
        return bytes.insert(random() % bytes.size(), bytes.mid(at, length));
    }
}

/// Whether the bytes are a profile. A fault fails the test, and shows them.
bool reads(const QByteArray& bytes, Uses uses = Uses::All) try {
    return exercise(bytes, uses);
} catch (const std::exception& fault) {
    QTest::qFail(fault.what() + (" on:\n" + bytes.toPercentEncoding(" \n\":,;{}[]()")), __FILE__, __LINE__);
    return false;
}

} // namespace

class DamagedInputTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<QByteArray>("seed");
        QTest::addColumn<bool>("isProfile");
        for (const QFileInfo& entry : QDir(SEEDS_FOLDER).entryInfoList(QDir::Files)) {
            QFile file(entry.filePath());
            QVERIFY(file.open(QIODevice::ReadOnly));
            QTest::newRow(qPrintable(entry.fileName()))
                << file.readAll() << !QStringList{"INI", "code", "elf"}.contains(entry.suffix());
        }
    }

    void readsTheSeed() {
        QFETCH_GLOBAL(QByteArray, seed);
        QFETCH_GLOBAL(bool, isProfile);
        QCOMPARE(reads(seed), isProfile);
    }

    void readsOrRefusesDamagedCopies() {
        QFETCH_GLOBAL(QByteArray, seed);
        std::mt19937 random(1);
        for (int round = 0; round < 40 && !QTest::currentTestFailed(); ++round)
            reads(damaged(seed, random));
    }

    /// An overflow shows under the sanitizers. Every use of every copy would take too long.
    void readsOrRefusesExtremeNumbers() {
        QFETCH_GLOBAL(QByteArray, seed);
        int count = 0;
        for (const auto& number : QRegularExpression("[0-9][0-9.]*").globalMatch(QString::fromLatin1(seed)))
            for (const char* extreme : {"0", "9223372036854775807", "-9223372036854775807", "9223372036854775"})
                reads(QByteArray(seed).replace(number.capturedStart(), number.capturedLength(), extreme),
                      ++count % 5 == 0 ? Uses::All : Uses::One);
    }
};

QTEST_GUILESS_MAIN(DamagedInputTest)
#include "damaged_input_test.moc"
