#pragma once

#include "model/formats/format.h"

#include <QMainWindow>

class QComboBox;
class QStackedWidget;
class QTabWidget;

namespace capview {

class DocumentPage;
class Menus;
class SearchBar;
class SectionPane;
class Settings;
class Workspace;

/// The program's window: a tab for each open document, or the start page.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Settings& settings);
    ~MainWindow() override;

    /// Each file in a tab of its own. One that is open already comes to the front.
    void open(const QStringList& paths, const std::string& unit = {});
    DocumentPage& openMerged(std::vector<Source> sources);
    /// Takes it over, and brings it to the front.
    DocumentPage& addPage(DocumentPage* added);
    void openDemo();
    void closePage(int index);

    Settings& settings() { return settings_; }
    QTabWidget& tabs() { return *tabs_; }
    SearchBar& searchBar() { return *searchBar_; }
    /// What is in front; null if there is none yet.
    DocumentPage* page() const;
    Workspace* workspace() const;
    /// Null also while its first figures are being worked out.
    SectionPane* pane() const;
    /// Where file dialogs start.
    QString folder() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    void makeToolBar();
    void refresh();
    void showMetrics();

    Settings& settings_;
    QStackedWidget* pages_;
    QTabWidget* tabs_;
    SearchBar* searchBar_;
    QComboBox* metrics_;
    QAction* metricsAction_ = nullptr;
    Menus* menus_;
};

} // namespace capview
