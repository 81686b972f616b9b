#pragma once

class QMenu;

/// The File menu's commands that ask the user for something first.
namespace capview {

class MainWindow;

void chooseFiles(MainWindow& window);
void chooseFilesToMerge(MainWindow& window);
void listRecentFiles(MainWindow& window, QMenu& menu);
/// Fills a menu with what the section in front can be compared with.
void listComparisons(MainWindow& window, QMenu& menu);
#ifdef CAPVIEW_RECORDER
void showRecordDialog(MainWindow& window);
#endif

} // namespace capview
