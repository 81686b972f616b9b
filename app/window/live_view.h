#pragma once

#include <QObject>
#include <QPointer>

namespace capview {

class DocumentPage;
class MainWindow;

/// Shows a program's profile while it is being recorded, in a tab that goes on to hold the finished file.
class LiveView : public QObject {
public:
    LiveView(MainWindow& window, QObject* parent) : QObject(parent), window_(window) {}

    /// The file holds the run so far. Once the user has closed its tab, it stays closed for this run.
    void showGrown(const QString& path);
    void showFinished(const QString& path);
    /// A tab of the run before that got no finished file keeps what it last showed.
    void beginRun();

private:
    MainWindow& window_;
    QPointer<DocumentPage> page_;
    bool hasOpened_ = false;
};

} // namespace capview
