#include "tests/support/window_fixture.h"
#include "views/ranges/range_axis.h"
#include "views/ranges/range_dialog.h"

#include <QAbstractButton>
#include <QColorDialog>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QRandomGenerator>
#include <QTimer>

using namespace capview;
using namespace capview::test;

namespace {

QString boundsOf(const ColourRanges& ranges) {
    QStringList bounds;
    for (std::size_t index = 0; index < ranges.size(); ++index)
        bounds += QString::number(ranges.below(index));
    return bounds.join(' ');
}

struct Dialog : RangeDialog {
    RangeAxis* axis = findChild<RangeAxis*>();

    Dialog() : RangeDialog(Window::Tree, presets().front().ranges, true) { show(); }

    QPoint pointAt(double percent) const { return QPointF(axis->xOf(percent), axis->bar().top() + 4).toPoint(); }
    void selectAt(double percent) const { QTest::mouseClick(axis, Qt::LeftButton, {}, pointAt(percent)); }
    void type(const char* field, const char* text) const {
        findChild<QLineEdit*>(field)->selectAll();
        QTest::keyClicks(findChild<QLineEdit*>(field), text);
    }
    void press(const char* button) const {
        QTest::mouseClick(findChild<QAbstractButton*>(button), Qt::LeftButton, {}, {8, 8});
    }
    /// Presses a button, and answers the file dialog that it opens.
    void pressAndChoose(const char* button, const QString& path) const {
        QTimer::singleShot(0, [path] {
            auto* files = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            files->findChild<QLineEdit*>()->setText(path);
            files->accept();
        });
        press(button);
    }
    QString bounds() const { return boundsOf(ranges()); }
    QString reason() const { return findChild<QLabel*>("Reason")->text(); }
};

} // namespace

class RangeDialogTest : public QObject {
    Q_OBJECT
private slots:
    void axisIsLogarithmicAndInTheRangesColours() {
        const Dialog dialog;
        QVERIFY(std::abs(dialog.axis->xOf(100) - 2 * dialog.axis->xOf(10) + dialog.axis->xOf(1)) <= 2);
        for (const auto& [percent, range] :
             {std::pair{0.5, Blue}, {1.5, Green}, {3.0, Cyan}, {10.0, Yellow}, {50.0, Red}})
            QCOMPARE(paintedAt(dialog.axis, dialog.pointAt(percent)), colourOf(range));
    }

    void nothingChangesUntilChange() {
        const Dialog dialog;
        dialog.selectAt(3);
        dialog.type("Above", "7,5");
        dialog.type("Below", "1.5");
        dialog.press("White");
        QCOMPARE(dialog.ranges(), presets().front().ranges);
        dialog.press("Change");
        QCOMPARE(dialog.bounds(), "0 1 1.5 7.5 20");
        QVERIFY(dialog.ranges().look(Cyan).whiteText);
    }

    void colourComesFromTheStandardDialog() {
        const Dialog dialog;
        QTimer::singleShot(0, [] {
            auto* colours = qobject_cast<QColorDialog*>(QApplication::activeModalWidget());
            colours->setCurrentColor(0x123456);
            colours->accept();
        });
        dialog.press("Color");
        dialog.press("Change");
        QCOMPARE(paintedAt(dialog.axis, dialog.pointAt(50)), QColor(0x123456));
    }

    void impossibleBoundsAreRefusedWithTheReason() {
        for (const auto& [text, reason] :
             {std::pair{"25", "less than 20 %"}, {"1", "less than Above"}, {"x", "a number"}, {"nan", "a number"}}) {
            Dialog dialog;
            dialog.selectAt(3);
            dialog.type("Above", text);
            dialog.accept();
            QVERIFY2(dialog.reason().contains(reason), qPrintable(dialog.reason()));
            QVERIFY(dialog.isVisible());
            QCOMPARE(dialog.bounds(), "0 1 2 5 20");
        }
    }

    void addSplitsAtTheOneEditedBound() {
        const Dialog dialog;
        dialog.press("Add");
        QVERIFY(dialog.reason().contains("exactly one"));
        dialog.type("Below", "50");
        dialog.press("Add");
        QCOMPARE(dialog.bounds(), "0 1 2 5 20 50");
        QVERIFY(dialog.ranges().look(5) != dialog.ranges().look(4));
        dialog.type("Below", "60");
        dialog.type("Above", "70");
        dialog.press("Add");
        QVERIFY(dialog.reason().contains("exactly one"));
    }

    void deleteJoinsDownwardsAndTheLastRangeStays() {
        const Dialog dialog;
        dialog.selectAt(3);
        dialog.press("Delete");
        QCOMPARE(dialog.bounds(), "0 1 5 20");
        QCOMPARE(paintedAt(dialog.axis, dialog.pointAt(3)), colourOf(Green));
        dialog.selectAt(0.5);
        dialog.press("Delete");
        QCOMPARE(paintedAt(dialog.axis, dialog.pointAt(0.5)), colourOf(Green));
        QVERIFY(dialog.prunes());
        for (int press = 0; press < 5; ++press)
            dialog.press("Delete");
        QCOMPARE(dialog.bounds(), "0");
        QVERIFY(!dialog.prunes());
    }

    void boundsDragButNotPastTheirNeighbours() {
        const Dialog dialog;
        QTest::mousePress(dialog.axis, Qt::LeftButton, {}, dialog.pointAt(5));
        QTest::mouseMove(dialog.axis, dialog.pointAt(12));
        QTest::mouseMove(dialog.axis, dialog.pointAt(60));
        QTest::mouseRelease(dialog.axis, Qt::LeftButton, {}, dialog.pointAt(60));
        QCOMPARE(dialog.bounds(), "0 1 2 12 20");
    }

    void okCommitsPendingEdits() {
        const Dialog dialog;
        QTest::keyClick(dialog.axis, Qt::Key_Left);
        dialog.type("Above", "30");
        QTest::keyClick(dialog.findChild<QLineEdit*>("Above"), Qt::Key_Return);
        QCOMPARE(dialog.result(), QDialog::Accepted);
        QCOMPARE(dialog.bounds(), "0 1 2 5 30");
    }

    void classicPresetHasPureColours() {
        const Dialog dialog;
        QTest::keyClick(dialog.findChild<QComboBox*>(), Qt::Key_Down);
        QCOMPARE(paintedAt(dialog.axis, dialog.pointAt(3)), QColor(Qt::cyan));
    }

    void schemesGoOutAndComeBackIn() {
        const QString path = writeFile("no-scheme.json", "[1, 2]");
        const Dialog edited, fresh;
        edited.type("Below", "35");
        edited.pressAndChoose("Export", path + ".exported");
        fresh.pressAndChoose("Import", path);
        QVERIFY(fresh.reason().contains("not a range scheme"));
        fresh.pressAndChoose("Import", path + ".exported");
        QCOMPARE(fresh.bounds(), "0 1 2 5 35");
    }

    void anyEditsLeaveRangesThatCoverAllAndReadBack() {
        QRandomGenerator random(3);
        ColourRanges ranges = presets().front().ranges;
        int accepted = 0;
        for (int step = 0; step < 3000; ++step) {
            const ColourRanges before = ranges;
            const std::size_t index = random.bounded(static_cast<int>(ranges.size()));
            const double bound = random.bounded(120.0) - 10;
            try {
                const int edit = random.bounded(9);
                if (edit < 6)
                    ranges.split(index, bound);
                else if (edit < 8)
                    ranges.setBounds(index, edit == 6 ? bound : ranges.below(index),
                                     edit == 7 ? bound : ranges.above(index));
                else
                    ranges.remove(index);
                ++accepted;
            } catch (const Error&) {
                QCOMPARE(ranges, before);
            }
            QCOMPARE(ranges.below(0), 0.0);
            QCOMPARE(ranges.indexOf(150), ranges.size() - 1);
            for (std::size_t each = 0; each < ranges.size(); ++each)
                QVERIFY(ranges.below(each) < ranges.above(each) && ranges.indexOf(ranges.below(each)) == each);
            QCOMPARE(ColourRanges::fromJson(ranges.toJson()), ranges);
        }
        QVERIFY(accepted > 500);
    }

    void badSchemesAreRefused() {
        const std::string red = R"("color": "#ff0000", "text": "white")";
        const std::string emptyTop = R"({"from": 0, )" + red + R"(}, {"from": 100, )" + red + "}";
        for (const std::string& ranges : {std::string(), R"({"from": 1, )" + red + "}", emptyTop,
                                          std::string(R"({"from": 0, "color": "red", "text": "white"})")})
            QVERIFY_THROWS_EXCEPTION(Error, ColourRanges::fromJson(R"({"version": 1, "ranges": [)" + ranges + "]}"));
        QVERIFY_THROWS_EXCEPTION(Error, ColourRanges::fromJson("<html>"));
    }
};

QTEST_MAIN(RangeDialogTest)
#include "range_dialog_test.moc"
