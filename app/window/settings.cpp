#include "app/window/settings.h"

#include "model/base/error.h"

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QSaveFile>
#include <QStandardPaths>
#include <QTextStream>

#include <nlohmann/json.hpp>

namespace capview {
namespace {

using nlohmann::json;

constexpr int kVersion = 1;
constexpr int kRecentFiles = 10;

Preferences preferencesOf(const json& stored) {
    Preferences preferences;
    if (stored.contains("ranges"))
        preferences.ranges = ColourRanges::fromJson(stored["ranges"].dump());
    if (QFont font; stored.contains("font") && font.fromString(QString::fromStdString(stored["font"])))
        preferences.font = font;
    preferences.theme = QString::fromStdString(stored.value("theme", ""));
    preferences.hasClassicTree = stored.value("classicTree", false);
    for (const std::string& path : stored.value("recent", std::vector<std::string>()))
        preferences.recentFiles += QString::fromStdString(path);
    for (const std::string& path : stored.value("sourceFolders", std::vector<std::string>()))
        preferences.sourceFolders += QString::fromStdString(path);
    preferences.editor = QString::fromStdString(stored.value("editor", ""));
    for (const auto& [name, state] : stored.value("layout", std::map<std::string, std::string>()))
        preferences.layout[name] = QByteArray::fromBase64(state.c_str());
    return preferences;
}

json jsonOf(const Preferences& preferences) {
    json stored{{"version", kVersion}, {"theme", preferences.theme.toStdString()}};
    if (preferences.hasClassicTree)
        stored["classicTree"] = true;
    if (preferences.ranges)
        stored["ranges"] = json::parse(preferences.ranges->toJson());
    if (preferences.font)
        stored["font"] = preferences.font->toString().toStdString();
    for (const QString& path : preferences.recentFiles)
        stored["recent"].push_back(path.toStdString());
    for (const QString& path : preferences.sourceFolders)
        stored["sourceFolders"].push_back(path.toStdString());
    if (!preferences.editor.isEmpty())
        stored["editor"] = preferences.editor.toStdString();
    for (const auto& [name, state] : preferences.layout)
        stored["layout"][name] = state.toBase64().toStdString();
    return stored;
}

} // namespace

QString Settings::defaultPath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/capview/settings.json";
}

Settings::Settings(QString path) : path_(std::move(path)) {
    read();
}

bool Settings::read() {
    QFile file(path_);
    if (!file.exists())
        return true;
    try {
        if (!file.open(QIODevice::ReadOnly))
            throw Error(file.errorString());
        const json stored = json::parse(QTextStream(&file).readAll().toStdString());
        if (stored.at("version").get<int>() > kVersion) {
            report(path_ + " is from a later version of CapView. It is left as it is, and settings are not saved.");
            return false;
        }
        preferences_ = preferencesOf(stored);
        return true;
    } catch (const std::exception&) {
        const QString aside = path_ + QDateTime::currentDateTime().toString(".yyyyMMdd-hhmmss-zzz") + ".damaged";
        const bool moved = file.rename(aside);
        report(moved ? "The settings could not be read, and were kept as " + aside + "."
                     : path_ + " could not be read. It is left as it is, and settings are not saved.");
        return moved;
    }
}

void Settings::write() {
    QSaveFile file(path_);
    if (!file.open(QIODevice::WriteOnly) || file.write((jsonOf(preferences_).dump(2) + "\n").c_str()) < 0 ||
        !file.commit())
        report("The settings were not saved to " + path_ + ": " + file.errorString());
}

void Settings::change(const std::function<void(Preferences&)>& edit) {
    constexpr int kLockWaitMs = 3000;
    QDir().mkpath(QFileInfo(path_).path());
    QLockFile lock(path_ + ".lock");
    const bool isLocked = lock.tryLock(kLockWaitMs);
    const bool mayWrite = isLocked && read();
    edit(preferences_);
    if (mayWrite)
        write();
    else if (!isLocked)
        report("The settings were not saved: " + path_ + " cannot be locked for writing.");
}

void Settings::addRecentFile(const QString& path) {
    if (preferences_.recentFiles.value(0) == path)
        return;
    change([&](Preferences& preferences) {
        preferences.recentFiles.removeAll(path);
        preferences.recentFiles.prepend(path);
        preferences.recentFiles = preferences.recentFiles.mid(0, kRecentFiles);
    });
}

void Settings::report(const QString& message) {
    if (std::exchange(trouble_, message) != message)
        emit troubled(message);
}

} // namespace capview
