// The exported page and SVG pictures, as a browser shows them.
#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QFile>
#include <QJsonDocument>
#include <QStandardPaths>
#include <QTest>
#include <QXmlStreamReader>

#include <unistd.h>

using namespace capview::test;

namespace {

const QString kMarkup = "</script><img/src=x/onerror=alert(1)><!--%1&amp\"";

QByteArray profileWith(int inScan) {
    return "main;parse;scan " + QByteArray::number(inScan) + "\nmain;parse;malloc 300\nmain;print 150\nmain;" +
           kMarkup.toUtf8() + " 50\n";
}

QByteArray exported(const QString& name, const QStringList& arguments) {
    QFile file(writeFile(name, ""));
    const Outcome outcome = runCapview(QStringList{"export", "-o", file.fileName()} + arguments);
    return outcome.status == 0 && file.open(QIODevice::ReadOnly) ? file.readAll() : "failed: " + outcome.err;
}

/// Opens three pages in frames, uses them, and prints what it sees.
constexpr const char* kUser = R"html(<!DOCTYPE html><meta charset="utf-8">
<iframe src="plain.html" width="1200" height="800"></iframe><iframe src="against.html" width="1200"></iframe>
<iframe src="source.html"></iframe>
<script>
onload = () => {
    let page = frames[0].document;
    const all = (selector) => Array.from(page.querySelectorAll(selector));
    const texts = (selector) => all(selector).map((element) => element.textContent).join("|");
    const find = (selector, text) => all(selector).find((element) => element.textContent === text);
    const names = () => texts("section:first-child > table td:last-child");
    const seen = {finding: texts(".finding:nth-child(2) span"), boxes: texts(".box"), names: names(),
                  tooltip: find(".box", "scan").title, images: all("img").length};
    find(".box", "parse").click();
    seen.zoomed = texts(".box");
    seen.zoomedWidth = find(".box", "scan").style.width;
    page.getElementById("reset").click();
    find("th", "Total").click();
    seen.byTotal = names();
    Object.assign(page.getElementById("search"), {value: "PR"}).dispatchEvent(new Event("input"));
    Object.assign(seen, {matches: texts(".match, #matches"), found: names()});
    page = frames[1].document;
    seen.changes = texts("section:first-child > table tr:nth-child(-n+2) td");
    seen.changeFinding = texts(".finding:nth-child(2) span");
    page = frames[2].document;
    seen.source = texts("#sources summary, #sources .code:nth-child(4) td");
    document.body.textContent = "@" + encodeURIComponent(JSON.stringify(seen)) + "@";
};
</script>)html";

QStringList tooltipsOf(const QByteArray& svg) {
    QStringList tooltips;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd())
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"title")
            tooltips += reader.readElementText();
    return reader.hasError() ? QStringList{reader.errorString()} : tooltips;
}

} // namespace

class PageTest : public QObject {
    Q_OBJECT

    const QString old_ = writeFile("old.folded", profileWith(200)), new_ = writeFile("new.folded", profileWith(500));
    const QString lines_ = writeFile(
        "lines.callgrind", "# callgrind format\nevents: Ir\nfl=" +
                               writeFile("mill.c", "int grind(void) {\n    turn(\"</script><b>\");\n}\n").toUtf8() +
                               "\nfn=grind\n2 90\n");

private slots:
    void thePageWorksInABrowser() {
        const QString chromium = QStandardPaths::findExecutable("chromium");
        QVERIFY2(!chromium.isEmpty(), "Chromium is not installed");
        QVERIFY(exported("plain.html", {new_}).startsWith("<!DOCTYPE html>"));
        QVERIFY(exported("against.html", {new_, "--against", old_}).startsWith("<!DOCTYPE html>"));
        QVERIFY(exported("source.html", {lines_, "--with-source"}).startsWith("<!DOCTYPE html>"));
        const QString user = writeFile("user.html", kUser);
        QStringList arguments = QString("--headless --disable-gpu --disable-quic --no-first-run --disable-sync "
                                        "--disable-background-networking --disable-component-update "
                                        "--allow-file-access-from-files --dump-dom")
                                    .split(' ');
        if (geteuid() == 0)
            arguments += "--no-sandbox";
        const Outcome browser =
            runProgram(chromium, arguments << "--user-data-dir=" + user + ".data" << "file://" + user);
        const QJsonDocument seen =
            QJsonDocument::fromJson(QByteArray::fromPercentEncoding(browser.out.split('@').value(1)));
        QVERIFY2(seen.isObject(), browser.err);

        QCOMPARE(seen["finding"].toString(), "300 samples (30.0 %) goes to allocating and freeing memory, for parse.");
        QVERIFY2(seen["boxes"].toString().contains("|main|parse|scan|malloc|print|"), seen.toJson());
        QCOMPARE(seen["names"].toString(), "scan|malloc|print|" + kMarkup + "|main|parse");
        QCOMPARE(seen["images"].toInt(-1), 0);
        QCOMPARE(seen["tooltip"].toString(), "scan\nTotal 500 samples (50.0 %), self 500 samples (50.0 %)");
        QVERIFY(seen["zoomed"].toString().endsWith("|main|parse|scan|malloc"));
        QCOMPARE(seen["zoomedWidth"].toString(), "62.5%");
        QCOMPARE(seen["byTotal"].toString(), "main|parse|scan|malloc|print|" + kMarkup);
        QCOMPARE(seen["matches"].toString(), "Matches take 15.0 % of the width|print");
        QCOMPARE(seen["found"].toString(), "print");
        QVERIFY2(seen["changes"].toString().startsWith("+300|±52|+150 %|200|500|scan|0|±"), seen.toJson());
        QVERIFY(seen["changes"].toString().contains("|same|"));
        QCOMPARE(seen["changeFinding"].toString(), "scan went from 200 samples to 500 samples.");
        QCOMPARE(seen["source"].toString(), "grind|2|90|90|100 %|    turn(\"</script><b>\");");
    }

    void sourceTextIsThereOnlyWhenAskedFor() {
        const QByteArray page = exported("bare.html", {lines_});
        QVERIFY(page.contains("grind") && !page.contains("int grind(void)"));
        QVERIFY(exported("bare.svg", {lines_, "--with-source"}).startsWith("failed"));
    }

    void aComparedFocusIsTheBaseOfShares() {
        const QStringList arguments{new_, "--against", old_, "--focus", "parse"};
        QVERIFY(exported("base.html", arguments).contains("Shares are of the focus: 800 samples"));
        QVERIFY(
            !exported("base.html", arguments + QStringList{"--program-shares"}).contains("Shares are of the focus"));
    }

    void exportsFollowTheQuery() {
        for (const char* name : {"focused.html", "focused.svg"}) {
            for (const QStringList& against : {QStringList(), QStringList{"--against", old_}}) {
                const QByteArray content =
                    exported(name, QStringList{new_, "--focus", "parse", "--hide", "malloc"} + against);
                QVERIFY2(content.contains("scan") && content.contains("All calls of parse"), content.left(200));
                QVERIFY(!content.contains("\"print\"") && !content.contains(">print"));
            }
        }
    }

    void exportsCarryNoCommandLine() {
        const QString recorded =
            writeFile("secret.cap", capDump({"0 shop:main 1 90 90"}, "Command: shop --password=hunter2\n"));
        const QString counted = writeFile("secret.callgrind", "# callgrind format\ncmd: shop --password=hunter2\n"
                                                              "events: Ir\nfn=main\n1 90\n");
        for (const QString& file : {recorded, counted}) {
            for (const QByteArray& content : {exported("secret.html", {file}), exported("secret.svg", {file}),
                                              exported("secret.html", {file, "--against", file})}) {
                QVERIFY2(content.contains("main"), content.left(200));
                QVERIFY(!content.contains("hunter2"));
            }
        }
    }

    void theOldProfileIsNeverReplaced() {
        const QString old = writeFile("old.html", profileWith(200));
        QCOMPARE(runCapview({"export", new_, "--against", old, "-o", old}).status, 1);
        QCOMPARE(runCapview({"export", new_, "--against", old_, "-o", old + ".folded"}).status, 2);
    }

    void boxesInSvgHaveTooltips() {
        for (const char* view : {"flame", "tree"}) {
            const QStringList tooltips = tooltipsOf(exported("picture.svg", {new_, "--view", view}));
            QVERIFY2(tooltips.contains(kMarkup + "\nTotal 50 samples (5.0 %), self 50 samples (5.0 %)"),
                     qPrintable(tooltips.join('|')));
        }
    }
};

QTEST_GUILESS_MAIN(PageTest)
#include "page_test.moc"
