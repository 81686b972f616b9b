#pragma once

#include <QDialog>

class QListWidget;
class QTextBrowser;

namespace capview {

/// The manual, as built into the program.
class HelpWindow : public QDialog {
    Q_OBJECT
public:
    /// Shows a page such as `viewing.md`, in the help window of `parent`, which may be a modal dialog.
    static void showPage(QWidget* parent, const QString& page);

private:
    explicit HelpWindow(QWidget* parent);

    QListWidget* pages_;
    QTextBrowser* browser_;
};

} // namespace capview
