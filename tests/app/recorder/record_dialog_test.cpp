#include "app/window/record_dialog.h"
#include "tests/app/recorder/workspace.h"

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSignalSpy>
#include <QTest>

using namespace capview;
using namespace capview::test;

namespace {

constexpr int kPatience = 60'000;

/// The dialog, worked as a user would.
struct Session {
    Session(const QString& program, const QString& arguments) {
        dialog.show();
        type("Folder", here.path());
        type("Program", program);
        type("Arguments", arguments);
    }

    void type(const QString& name, const QString& text) const {
        for (auto* field : dialog.findChildren<QLineEdit*>()) {
            if (field->accessibleName() == name) {
                field->selectAll();
                QTest::keyClicks(field, text);
            }
        }
    }

    QAbstractButton* button(const QString& start) const {
        const auto buttons = dialog.findChildren<QAbstractButton*>();
        return *std::ranges::find_if(buttons, [&](auto* one) { return one->text().remove('&').startsWith(start); });
    }

    void press(const QString& start) const {
        QTRY_VERIFY_WITH_TIMEOUT(button(start)->isEnabled(), kPatience);
        button(start)->click();
    }

    QString output() const { return dialog.findChild<QPlainTextEdit*>()->toPlainText(); }
    QString status() const { return dialog.findChild<QLabel*>("status")->text(); }

    Workspace here;
    RecordDialog dialog{nullptr, CAPVIEW_BINARY};
    QSignalSpy recorded{&dialog, &RecordDialog::recorded};
};

} // namespace

class RecordDialogTest : public QObject {
    Q_OBJECT

private slots:
    void recordsAProgramAndAnnouncesTheProfile() {
        Session session(program("lives"), "simple");
        QVERIFY(!session.button("Stop")->isEnabled());
        session.press("Record");
        QVERIFY(session.recorded.wait(kPatience));
        QCOMPARE(shape(session.here.load(session.recorded[0][0].toString())), "simple(aFunctionWithARatherLongName)");
        QVERIFY(session.output().startsWith("done\n"));
        QVERIFY(!session.dialog.isVisible());

        session.dialog.show();
        session.type("Calls from", "lives");
        session.press("Record");
        QVERIFY(session.recorded.wait(kPatience));
        QCOMPARE(callsOf(session.here.load("lives.cap"), "puts"), 1);
    }

    void doesNotTakeAnOldFileForAResult() {
        const Session session("true", "");
        session.here.write("true.cap", "earlier");
        session.type("Calls into", "libabsent");
        session.press("Record");
        QTRY_VERIFY_WITH_TIMEOUT(session.status().contains("There is no profile"), kPatience);
        QVERIFY(session.output().contains("no module named libabsent"));
        QVERIFY(session.recorded.empty() && session.dialog.isVisible());

        session.type("Folder", session.here.path("missing"));
        session.press("Record");
        QVERIFY(session.status().startsWith("There is no folder"));
    }

    void controlsARunningProgram() {
        Session session(program("lives"), "stubborn");
        session.press("Record");
        QTRY_VERIFY_WITH_TIMEOUT(session.output().contains("waiting"), kPatience);
        session.press("Stop");
        session.press("Dump and Stop");
        QVERIFY(session.recorded.wait(kPatience));
        QCOMPARE(shapes(session.here.load("lives.cap")), {"stubborn!(before)"});

        session.press("Clear and Restart");
        QTRY_VERIFY_WITH_TIMEOUT(session.status().startsWith("Cleared"), kPatience);
        session.press("End Program");
        session.press("End Program");
        QVERIFY(session.recorded.wait(kPatience));
        QCOMPARE(shapes(session.here.load("lives.cap")), QStringList({"stubborn!(before)", "stubborn!"}));
        QVERIFY(session.button("Record")->isEnabled());
    }

    void endsTheProgramWhenClosed() {
        Session session("sh", "-c \"echo waiting; exec sleep 600\"");
        session.type("Calls into", "libc");
        session.press("Record");
        QTRY_VERIFY_WITH_TIMEOUT(session.output().contains("waiting"), kPatience);
        session.press("Close");
        QVERIFY(session.recorded.wait(kPatience));
        QVERIFY(session.status().startsWith("Ended by a signal"));
    }

    void samplingTurnsThePatchingOptionsOff() {
        const Session session("true", "");
        session.press("Sample");
        QVERIFY(!session.button("Stop")->isEnabled());
        session.press("Record");
        QTRY_VERIFY_WITH_TIMEOUT(session.status().startsWith("Ended"), kPatience);
        QVERIFY2(session.output().contains("sample"), qPrintable(session.output()));
    }

    void samplesARunningProcess() {
        const Session session("", "");
        QProcess busy;
        session.here.start(busy, {"sh", "-c", "while [ -d /proc/$PPID ]; do :; done"});
        session.press("Sample");
        QVERIFY(!session.button("Record")->isEnabled());
        session.type("Running process", QString::number(busy.processId()));
        session.type("Duration", "500ms");
        session.type("Event", "task-clock");
        session.press("Record");
        QTRY_VERIFY_WITH_TIMEOUT(session.status().startsWith("Ended"), kPatience);
        const QString name = QString("process-%1.cap").arg(busy.processId());
        busy.kill();
        busy.waitForFinished();
        if (session.output().contains("perf_event_paranoid=2"))
            QSKIP("this system does not allow perf to sample");
        QCOMPARE(session.recorded.size(), 1);
        QVERIFY(session.here.load(name).metrics[0].name.starts_with("task-clock"));
    }
};

QTEST_MAIN(RecordDialogTest)
#include "record_dialog_test.moc"
