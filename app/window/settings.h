#pragma once

#include "model/analysis/colour_ranges.h"

#include <QFont>
#include <QObject>
#include <QStringList>

#include <functional>
#include <map>

namespace capview {

/// What is remembered between runs.
struct Preferences {
    std::optional<ColourRanges> ranges; ///< None for the default preset.
    std::optional<QFont> font;          ///< None for the desktop's.
    QString theme;
    bool hasClassicTree = false;
    QStringList recentFiles;
    QStringList sourceFolders;
    QString editor;                           ///< A command with `{file}` and `{line}`.
    std::map<std::string, QByteArray> layout; ///< The saved states of the window and its splitters.
};

/// Keeps the preferences in a versioned JSON file that several running copies can share.
class Settings : public QObject {
    Q_OBJECT
public:
    explicit Settings(QString path = defaultPath());
    static QString defaultPath();

    const Preferences& get() const { return preferences_; }
    /// Applies an edit to what the file holds now, so that another copy's changes stay, and writes it whole.
    void change(const std::function<void(Preferences&)>& edit);
    void addRecentFile(const QString& path);

    /// Why the file could not last be read or written; empty if all is well.
    const QString& trouble() const { return trouble_; }

signals:
    void troubled(const QString& message);

private:
    /// False if the file must not be written over.
    bool read();
    void write();
    void report(const QString& message);

    QString path_, trouble_;
    Preferences preferences_;
};

} // namespace capview
