#include "tests/app/window/main_window_fixture.h"

using namespace capview;
using namespace capview::test;

namespace {

const QByteArray kVersionOneSettings = R"({"version": 1, "theme": "dark", "font": "Serif,17", "recent": ["/a"],)"
                                       R"("layout": {"sidebar": "YWI="}, "ranges": {"version": 1, "ranges": )"
                                       R"([{"from": 0, "color": "#010203", "text": "white"}]}})";

} // namespace

class SettingsTest : public QObject {
    Q_OBJECT
private slots:
    void twoCopiesKeepEachOthersSettings() {
        const QTemporaryDir folder;
        Settings first(folder.filePath("s.json")), second(folder.filePath("s.json"));
        first.change([](Preferences& preferences) { preferences.font = QFont("Serif", 17); });
        second.addRecentFile("/a/ä.cap");
        const Settings later(folder.filePath("s.json"));
        QCOMPARE(later.get().font->pointSize(), 17);
        QCOMPARE(later.get().recentFiles, QStringList{"/a/ä.cap"});
    }

    void versionOneSettingsOpenWhole() {
        const Settings settings(writeFile("v1.json", kVersionOneSettings));
        const Preferences& read = settings.get();
        QVERIFY(read.theme == "dark" && read.font->pointSize() == 17 && read.recentFiles == QStringList{"/a"});
        QCOMPARE(read.layout.at("sidebar"), "ab");
        QCOMPARE(read.ranges->look(0), (RangeLook{0x010203, true}));
    }

    void unreadableSettingsAreNeverOverwritten() {
        Settings damaged(writeFile("damaged.json", "{\"version\": 1, \"rec"));
        damaged.addRecentFile("/a");
        const QDir folder = QFileInfo(writeFile("later.json", R"({"version": 2})")).dir();
        QCOMPARE(contentOf(folder.filePath(folder.entryList({"*.damaged"}).value(0))), "{\"version\": 1, \"rec");
        Settings later(folder.filePath("later.json"));
        later.addRecentFile("/a");
        QCOMPARE(contentOf(folder.filePath("later.json")), R"({"version": 2})");
        QVERIFY(!damaged.trouble().isEmpty() && !later.trouble().isEmpty());
    }
};

QTEST_MAIN(SettingsTest)
#include "settings_test.moc"
