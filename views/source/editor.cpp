#include "views/source/editor.h"

#include <QInputDialog>
#include <QProcess>
#include <QStandardPaths>

namespace capview {

QString askForEditor(QWidget* parent, const QString& present) {
    QStringList commands{present};
    for (const QString command :
         {"code --goto {file}:{line}", "codium --goto {file}:{line}", "clion --line {line} {file}",
          "qtcreator -client {file}:{line}", "kate --line {line} {file}", "subl {file}:{line}", "zed {file}:{line}",
          "gedit +{line} {file}", "gnome-text-editor +{line} {file}", "gvim +{line} {file}", "emacs +{line} {file}"})
        if (!QStandardPaths::findExecutable(command.section(' ', 0, 0)).isEmpty())
            commands += command;
    commands += "x-terminal-emulator -e vi +{line} {file}";
    commands.removeAll({});
    commands.removeDuplicates();
    bool isChosen = false;
    const QString command = QInputDialog::getItem(
        parent, "Choose Editor", "The command that opens a {file} at a {line}:", commands, 0, true, &isChosen);
    return isChosen ? command.trimmed() : QString();
}

bool startEditor(const QString& command, const QString& file, unsigned line) {
    QStringList words = QProcess::splitCommand(command.contains("{file}") ? command : command + " {file}");
    words.replaceInStrings("{line}", QString::number(std::max(line, 1U))).replaceInStrings("{file}", file);
    return !words.isEmpty() && QProcess::startDetached(words.front(), words.mid(1));
}

} // namespace capview
