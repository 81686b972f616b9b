#include "app/recorder/plan/plan_cache.h"
#include "app/recorder/plan/planner.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <QtEndian>

#include <random>

using namespace capview;
using namespace capview::recorder;

namespace {

using Kind = ModuleCode::Routine::Kind;

constexpr code::Address kCode = 0x1000;
constexpr code::Address kData = 0x2000;
constexpr code::Address kStep = 0x40;

/// Routines in hexadecimal, `kStep` bytes apart. One that starts with `?` has no name, with `-` is a part, with `!` has
/// landing pads, and with `+` follows the one before without padding.
class Module {
public:
    explicit Module(const QByteArray& routines, const QByteArray& data = {}) : data_(QByteArray::fromHex(data)) {
        for (const QByteArray& text : routines.split('|')) {
            if (!text.startsWith('+'))
                code_.append((kStep - code_.size() % kStep) % kStep, '\xcc');
            const QByteArray bytes = QByteArray::fromHex(text);
            const Kind kind = text.startsWith('?') ? Kind::Unnamed : text.contains('-') ? Kind::Part : Kind::Named;
            module_.routines.push_back({kCode + code_.size(), std::uint64_t(bytes.size()), kind, text.startsWith('!')});
            code_ += bytes;
        }
        code_.append(8, '\xcc');
        module_.code = {{kCode, {code_.data(), std::size_t(code_.size())}}};
        module_.data = {{kData, {data_.data(), std::size_t(data_.size())}}};
        bytes_ = makePlan(module_);
    }

    PlanView plan() const { return PlanView::of(bytes_).value(); }

    /// For each routine: `c` counted, `p` passed its true return address, `j` only a jump redirected, or `.` not
    /// patched.
    QByteArray outcome() const {
        QByteArray letters;
        for (const ModuleCode::Routine& routine : module_.routines) {
            const auto patch = std::ranges::find_if(
                plan().patches, [&](const Patch& one) { return one.address - routine.address < routine.size; });
            letters += patch == plan().patches.end()                  ? '.'
                       : routine.kind == Kind::Part                   ? 'j'
                       : exitOf(*patch) == offsetof(StubExits, count) ? 'c'
                                                                      : 'p';
        }
        return letters;
    }

private:
    std::size_t exitOf(const Patch& patch) const {
        const std::size_t jump = plan().stubs.find("\xff\x25", patch.stub + 24);
        return jump + 6 + qFromUnaligned<qint32>(plan().stubs.data() + jump + 2);
    }

    QByteArray code_;
    QByteArray data_;
    ModuleCode module_;
    std::string bytes_;
};

} // namespace

class PlannerTest : public QObject {
    Q_OBJECT

private slots:
    void patchesOnlyWhatIsSafe_data() {
        QTest::addColumn<QByteArray>("routines");
        QTest::addColumn<QByteArray>("outcome");
        QTest::addColumn<QByteArray>("data");
        const auto row = [](const char* name, const char* routines, const char* outcome, const char* data = "") {
            QTest::newRow(name) << QByteArray(routines) << QByteArray(outcome) << QByteArray(data);
        };
        row("a prologue", "55 4889e5 53 5b 5d c3", "c");
        row("short, with padding", "31c0 c3", "c");
        row("short, without", "31c0 c3|+55 4889e5 5d c3", ".c");
        row("a relative address", "488b05 00100000 c3", "c");
        row("a branch", "85ff 7401 c3 31c0 c3", "c");
        row("a call that ends the patch", "53 e8 3a000000 5b c3|b801000000 c3", "cc");
        row("a call that returns into the patch", "53 ffd7 5b 31c0 c3", ".");
        row("a loop to the first byte", "48ffcf 75fb c3", "c");
        row("a loop into the patch", "31c0 ffc0 39f8 75fa c3", "c");
        row("a loop with a call in it", "53 31c0 ffc0 ffd3 75fa 5b c3", ".");
        row("entered by another function", "31c0 ffc0 ffc0 c3|e9 bdffffff", ".c");
        row("entered by a tail call", "31c0 ffc0 ffc0 c3|e9 bbffffff", "cc");
        row("entered again by its own part", "85ff 0f84 38000000 c3|-e9 bbffffff", "cj");
        row("the same by a short jump", "85ff 7403 31c0 c3|+-ebf7", "..");
        row("entered by a jump table", "31c0 ffc0 488d15 f50f0000 ffe0 c3", ".", "02f0ffff");
        row("a jump table that stays clear", "31c0 ffc0 488d15 f50f0000 ffe0 c3", "c", "0df0ffff");
        row("entered by a pointer", "31c0 ffc0 ffc0 c3", ".", "0210000000000000");
        row("unreached code in the patch", "c3 31c0 ffc0 c3", ".");
        row("read as data", "31c0 ffc0 ffc0 c3|8a05 baffffff c3", ".c");
        row("holds data", "b801000000 c3 06 07", ".");
        row("reads its return address", "53 488b442408 5b c3", "p");
        row("the same by its frame", "55 4889e5 4883e4e0 488b4508 c9 c3", "p");
        row("reads an argument", "53 488b442410 5b c3", "c");
        row("has a fence", "f0 48830c2400 c3", "c");
        row("takes flags", "4889f8 4811f0 c3", ".");
        row("returns flags", "4839f7 4889f8 c3|e8 bbffffff 7201 c3 c3", ".c");
        row("uses the red zone", "48897c24f8 488b4424f8 c3", "c");
        row("inherits a red zone", "488b4424f8 c3", ".");
        row("may fault before its landing pads", "!53 488b07 31c9 5b c3", ".");
        row("a part without a frame", "?85ff 0f84 38000000 c3|?b801000000 c3", "c.");
        row("a system call", "31c0 0f05 31c0 c3", ".");
    }

    void patchesOnlyWhatIsSafe() {
        QFETCH(QByteArray, routines);
        QFETCH(QByteArray, outcome);
        QFETCH(QByteArray, data);
        QCOMPARE(Module(routines, data).outcome(), outcome);
    }

    void keepsTheLandingMark() {
        const Module module("f30f1efa 55 4889e5 5d c3");
        QCOMPARE(module.plan().patches.front().address, kCode + 4);
    }

    void countsWhatItLeaves() {
        const PlanHeader header = Module("c3|+55 4889e5 5d c3|53 ffd7 5b 31c0 c3|-31c0 c3").plan().header;
        QCOMPARE(std::tuple(header.counted, header.tooShort, header.leftAlone), std::tuple(1U, 1U, 1U));
    }

    void keepsPatchesApartInAnyBytes() {
        std::mt19937 random(7);
        for (int round = 0; round < 300; ++round) {
            QByteArrayList routines;
            while (routines.size() < 12) {
                QByteArray bytes(1 + random() % 12, 0);
                std::ranges::generate(bytes, [&] { return char(random() % 3 ? random() : 0xc3); });
                routines += "+" + bytes.toHex();
            }
            const Module module(routines.join('|'));
            code::Address end = 0;
            for (const Patch& patch : module.plan().patches) {
                QVERIFY(patch.address >= end && patch.stub < module.plan().stubs.size());
                end = patch.address + Patch::kSize;
            }
            for (const std::uint32_t fixup : module.plan().fixups)
                QVERIFY(fixup + 4 <= module.plan().stubs.size());
        }
    }

    void cachesAPlanAndReplacesADamagedOne() {
        const QTemporaryDir folder;
        const PlanCache cache(folder.path().toStdString());
        const auto binary = code::Binary::open("/bin/ls");
        const std::string plan = cache.planFor(*binary);
        const PlanHeader header = PlanView::of(plan).value().header;
        QVERIFY(header.counted > 100 && header.counted > 19 * header.leftAlone);

        const QFileInfoList files = QDir(folder.path()).entryInfoList(QDir::Files);
        QCOMPARE(files.size(), 1);
        QFile file(files.front().filePath());
        QVERIFY(file.open(QIODevice::ReadWrite) && file.seek(file.size() - 8) && file.write("damaged!") &&
                file.flush());
        QCOMPARE(cache.planFor(*binary), plan);
        QCOMPARE(PlanCache("/proc/no such folder").planFor(*binary), plan);
    }
};

QTEST_GUILESS_MAIN(PlannerTest)
#include "planner_test.moc"
