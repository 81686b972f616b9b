#pragma once

#include "app/window/document_page.h"
#include "app/window/main_window.h"
#include "app/window/settings.h"
#include "app/window/theme.h"
#include "app/window/workspace.h"
#include "tests/support/window_fixture.h"
#include "views/panels/section_list.h"

#include <QAction>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTimer>

namespace capview::test {

inline const QByteArray kTwoThreads =
    capDump({"0 m:main 1 100 40\n1 m:a 2 60 60", "0 m:worker 1 300 100\n1 m:a 5 200 200"});

/// The whole program's window, with settings of its own.
struct Window {
    QTemporaryDir folder;
    Settings settings{folder.filePath("settings.json")};
    MainWindow main{settings};

    Window() { main.show(); }
    explicit Window(const QByteArray& content, const QString& name = "profile") : Window() {
        open(writeFile(name, content));
    }

    void open(const QString& path) {
        main.open({path});
        wait();
    }
    void wait() {
        if (!QTest::qWaitFor([this] { return main.pane() != nullptr; }, 60'000))
            qFatal("the file never opened");
        settle(state());
    }
    SectionState& state() const { return main.pane()->state(); }
    const Slice& slice() const { return *state().snapshot()->slice; }
    QAction* action(const QString& name) const { return main.findChild<QAction*>(name); }
    void choose(const QString& name) {
        action(name)->trigger();
        wait();
    }
    void clickSection(int row) {
        auto* list = named<SectionList>(main, "Dumps and threads");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->item(row)).center());
        wait();
    }
    bool says(const QString& text) const {
        return std::ranges::any_of(main.findChildren<QLabel*>(), [&](const QLabel* label) {
            return label->isVisible() && label->text().contains(text);
        });
    }
    bool press(const QString& text) const {
        for (QPushButton* button : main.findChildren<QPushButton*>()) {
            if (button->isVisible() && button->text().contains(text)) {
                QTest::mouseClick(button, Qt::LeftButton);
                return true;
            }
        }
        return false;
    }
    /// Gives a menu command, and answers its file dialog and any question about replacing the file.
    void exportTo(const QString& name, const QString& path, const QString& filter = {}) const {
        QTimer::singleShot(0, [path, filter] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            dialog->setOption(QFileDialog::DontConfirmOverwrite);
            dialog->selectNameFilter(filter);
            dialog->findChild<QLineEdit*>()->setText(path);
            static_cast<QDialog*>(dialog)->accept();
        });
        action(name)->trigger();
    }
};

} // namespace capview::test
