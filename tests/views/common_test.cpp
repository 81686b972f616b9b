#include "tests/support/window_fixture.h"
#include "views/common/icons.h"
#include "views/common/lettering.h"
#include "views/common/widgets.h"

#include <QPainter>
#include <QRegularExpression>

#include <thread>

using namespace capview;
using namespace capview::test;

class CommonTest : public QObject {
    Q_OBJECT
private slots:
    void anIconWithNoRoomPaintsNothing() {
        QTest::failOnWarning(QRegularExpression("QPainter"));
        QVERIFY(lineIcon("open").pixmap(16, 0).isNull());
    }

    void aLabelThatIsShortOfRoomNeverCutsANumber() {
        ElidedLabel label;
        label.setParts("orders Thread: 4711", " · 262.5 ms summed over threads");
        const QStringList whole{"4711", "262.5"};
        for (int width = 0; width <= label.sizeHint().width(); ++width) {
            label.resize(width, 20);
            for (const QRegularExpressionMatch& number : QRegularExpression("[0-9.]+").globalMatch(label.shownText()))
                QVERIFY2(whole.contains(number.captured()), qPrintable(label.shownText()));
        }
        label.resize(label.sizeHint().width() - 20, 20);
        QVERIFY(label.shownText().endsWith("… · 262.5 ms summed over threads"));
    }

    void namesThatStartWithAPathKeepTheirEnd() {
        const Lettering& lettering = Lettering::of(QApplication::font());
        const char* name = "example.org/net/http.(*conn).serve";
        QCOMPARE(lettering.fittedName(name, lettering.width("…http.(*conn).serve")), "…http.(*conn).serve");
        QCOMPARE(lettering.fittedName(name, lettering.width("…serve") + 2), "…serve");
    }

    void aWorkerHasLetteringOfItsOwn() {
        const QFont font = QApplication::font();
        const Lettering& own = Lettering::of(font);
        bool isShared = true;
        std::thread([&] {
            isShared = &Lettering::of(font) == &own;
            Lettering::releaseAll();
        }).join();
        QVERIFY(!isShared);
        QCOMPARE(&Lettering::of(font), &own);
    }

    void anUnderlinedFontIsUnderlined() {
        const auto inkOf = [](bool isUnderlined) {
            QFont font = QApplication::font();
            font.setUnderline(isUnderlined);
            QImage image(200, 60, QImage::Format_RGB32);
            image.fill(Qt::white);
            QPainter painter(&image);
            Lettering::of(font).draw(painter, {50, 20, 100, 20}, Qt::AlignLeft, "main");
            return std::pair(image.copy(50, 20, 100, 20), image.copy(0, 42, 200, 18));
        };
        QVERIFY(inkOf(true).first != inkOf(false).first);
        QCOMPARE(inkOf(true).second, inkOf(false).second);
    }
};

QTEST_MAIN(CommonTest)
#include "common_test.moc"
