#include "app/window/help_window.h"

#include "views/common/widgets.h"

#include <QDir>
#include <QListWidget>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace capview {
namespace {

/// A browser for Markdown, which has no style sheet to give it air and no anchors for its headings.
class ManualBrowser : public QTextBrowser {
public:
    ManualBrowser() {
        setFrameShape(NoFrame);
        setAccessibleName("Manual");
        setOpenExternalLinks(true);
        document()->setDocumentMargin(20);
    }

    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource)
            return QTextBrowser::loadResource(type, name);
        QImage image(":/docs/images/" + name.fileName());

        image = image.scaledToWidth(std::min(image.width(), qRound(kPictureWidth * devicePixelRatioF())),
                                    Qt::SmoothTransformation);
        image.setDevicePixelRatio(std::max(1.0, image.width() / kPictureWidth));
        return image;
    }

protected:
    void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override {
        QTextBrowser::doSetSource(name, type);
        styleBlocks();
        styleTables();
        if (name.hasFragment())
            scrollToAnchor(name.fragment());
    }

private:
    static constexpr double kPictureWidth = 700;

    void styleBlocks() {
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            QTextCursor cursor(block);
            QTextBlockFormat format = block.blockFormat();
            if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
                format.setBackground(palette().alternateBase());
                format.setNonBreakableLines(false);
            } else if (format.headingLevel() > 0) {
                format.setTopMargin(18);
                format.setBottomMargin(6);
                QTextCharFormat anchor;
                anchor.setAnchor(true);
                anchor.setAnchorNames({block.text().toLower().replace(' ', '-')});
                cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
                cursor.mergeCharFormat(anchor);
            }
            cursor.setBlockFormat(format);
        }
    }

    void styleTables() {
        for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
            if (auto* table = qobject_cast<QTextTable*>(frame)) {
                QTextTableFormat format = table->format();
                format.setBorderCollapse(true);
                format.setBorderBrush(palette().mid());
                format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
                format.setCellPadding(5);
                format.setTopMargin(6);
                format.setBottomMargin(6);
                table->setFormat(format);
            }
        }
    }
};

QString titleOf(const QString& page) {
    QFile file(":/docs/" + page);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readLine()).remove('#').trimmed() : QString();
}

/// In the order in which a newcomer needs them.
QStringList allPages() {
    QStringList pages{"tour.md",       "viewing.md",      "findings.md",   "time.md",           "source.md",
                      "comparing.md",  "memory.md",       "exporting.md",  "ranges.md",         "recording.md",
                      "patching.md",   "sampling.md",     "formats.md",    "formats-graphs.md", "formats-languages.md",
                      "cap-format.md", "command-line.md", "installing.md", "performance.md"};
    pages += QDir(":/docs").entryList({"*.md"});
    pages.removeDuplicates();
    return pages;
}

} // namespace

HelpWindow::HelpWindow(QWidget* parent) : QDialog(parent), pages_(new QListWidget), browser_(new ManualBrowser) {
    setWindowTitle("CapView Manual");
    resizeWithinScreen(*this, {980, 700});
    pages_->setAccessibleName("Pages");
    pages_->setFrameShape(QFrame::NoFrame);
    pages_->setFixedWidth(fontMetrics().height() * 12);
    pages_->setSpacing(3);
    pages_->setWordWrap(true);
    pages_->viewport()->setBackgroundRole(QPalette::Window);
    const QStringList pages = allPages();
    for (const QString& page : pages)
        pages_->addItem(titleOf(page));

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* part : std::initializer_list<QWidget*>{pages_, rule(Qt::Vertical), browser_})
        layout->addWidget(part);

    connect(pages_, &QListWidget::currentRowChanged, this,
            [this, pages](int row) { browser_->setSource("qrc:/docs/" + pages.value(row)); });
    connect(browser_, &QTextBrowser::sourceChanged, this, [this, pages](const QUrl& source) {
        const QSignalBlocker blocker(pages_);
        pages_->setCurrentRow(static_cast<int>(pages.indexOf(source.fileName())));
    });
}

void HelpWindow::showPage(QWidget* parent, const QString& page) {
    auto* window = parent->findChild<HelpWindow*>({}, Qt::FindDirectChildrenOnly);
    if (!window)
        window = new HelpWindow(parent);
    window->browser_->setSource("qrc:/docs/" + page);
    window->show();
    window->raise();
    window->activateWindow();
}

} // namespace capview
