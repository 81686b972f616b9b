#pragma once

#include "app/window/document.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace capview {

class NoticeBar;
class Settings;
class Workspace;

/// A document's tab: its progress while it loads, then its workspace under its notices, or the reason it has none.
class DocumentPage : public QWidget {
    Q_OBJECT
public:
    DocumentPage(std::vector<Source> sources, Settings& settings, Document::Kind kind = Document::Kind::Files,
                 QWidget* parent = nullptr);

    Document& document() { return document_; }
    /// Null until the file has loaded.
    Workspace* workspace() const { return workspace_; }
    NoticeBar& messages() { return *messages_; }

    void reload();
    /// Which file of a comparison is the "before".
    enum class Earlier { ByDate, Other };
    /// Compares the last run of this file with the last run of another.
    void compareWith(const Document& other, Earlier earlier = Earlier::ByDate);
    void compareWith(const Source& source, Earlier earlier = Earlier::ByDate);
    /// Runs long work, such as an export, with a message while it lasts and its answer after. It goes on when
    /// the page is closed.
    void runTask(const QString& doing, std::function<QString()> work);

signals:
    void changed();
    void closeRequested();
    void menuRequested(QPoint globalPoint);

private:
    QWidget* makeWaitingPage();
    void showProfile(const Document::OtherFiles& others, const QStringList& troubles);
    void showFailure(const QString& message);

    Settings& settings_;
    Document document_;
    std::unique_ptr<Document> other_;
    Earlier earlier_ = Earlier::ByDate;
    std::vector<std::unique_ptr<LatestJob>> tasks_;
    NoticeBar *notices_, *messages_;
    QStackedWidget* pages_;
    Workspace* workspace_ = nullptr;
    QStringList toldNotices_;
    QLabel* status_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    QTimer progressTimer_;
};

} // namespace capview
