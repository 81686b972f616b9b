#include "app/recorder/shared/settings.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

namespace capview::recorder {
namespace {

constexpr unsigned kShortestName = 20;
constexpr unsigned kLongestName = 2048;

enum class Section { None, Unknown, Programs, Imports, Callers, NameLength };

std::string_view trimmed(std::string_view text) {
    // Control-Z ends old DOS text files.
    constexpr std::string_view kBlank = " \t\r\x1a";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlank)));
    return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string_view withoutComment(std::string_view line) {
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] == ';' || (line[i] == '#' && (i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t')))
            return line.substr(0, i);
    }
    return line;
}

Section sectionOf(std::string_view heading) {
    std::string name;
    for (const char letter : heading) {
        if (letter != ' ' && letter != '\t')
            name += letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    return name == "[EXES]"           ? Section::Programs
           : name == "[PATCHIMPORTS]" ? Section::Imports
           : name == "[PATCHCALLERS]" ? Section::Callers
           : name == "[NAMELENGTH]"   ? Section::NameLength
                                      : Section::Unknown;
}

/// Returns what is wrong with the line, if anything.
std::string readNameLength(std::string_view line, Settings& settings) {
    unsigned length = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), length);
    const bool inRange = length == 0 || (length >= kShortestName && length <= kLongestName);
    if (error != std::errc() || end != line.data() + line.size() || !inRange)
        return "the name length must be 0, or from 20 to 2048";
    settings.nameLength = length;
    return {};
}

std::string readLine(std::string_view line, Section& section, Settings& settings) {
    if (line.starts_with('[')) {
        section = sectionOf(line);
        if (section == Section::Programs && !settings.programs)
            settings.programs.emplace();
        return section == Section::Unknown
                   ? "unknown section; there are [EXES], [PATCH IMPORTS], [PATCH CALLERS] and [NAME LENGTH]"
                   : "";
    }
    switch (section) {
    case Section::None:
        return "a name must come after a section heading such as [EXES]";
    case Section::Unknown:
        return {};
    case Section::NameLength:
        return readNameLength(line, settings);
    default:
        (section == Section::Programs  ? *settings.programs
         : section == Section::Imports ? settings.imports
                                       : settings.callers)
            .emplace_back(fileName(line));
        return {};
    }
}

} // namespace

bool matches(const Patterns& patterns, std::string_view fileName) {
    const std::string name(fileName);
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0 ||
               fnmatch((pattern + ".*").c_str(), name.c_str(), FNM_CASEFOLD) == 0;
    });
}

Settings parseSettings(std::string_view text, const std::string& path) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (text.starts_with(kByteOrderMark))
        text.remove_prefix(kByteOrderMark.size());
    Settings settings;
    if (text.find('\0') != std::string_view::npos) {
        settings.mistakes.push_back(path + ": not UTF-8 text");
        return settings;
    }
    Section section = Section::None;
    int number = 0;
    for (const std::string& whole : split(text, '\n')) {
        ++number;
        const std::string_view line = trimmed(withoutComment(whole));
        if (const std::string mistake = line.empty() ? "" : readLine(line, section, settings); !mistake.empty())
            settings.mistakes.push_back((path + ':').append(std::to_string(number)).append(": ").append(mistake));
    }
    return settings;
}

std::string userFolder(const char* variable, const std::string& belowHome) {
    if (const std::string folder = environmentValue(variable); folder.starts_with('/'))
        return folder + "/capview";
    const std::string home = environmentValue("HOME");
    return home.empty() ? home : home + '/' + belowHome + "/capview";
}

std::string configFolder() {
    return userFolder("XDG_CONFIG_HOME", ".config");
}

std::optional<Settings> settingsIn(const std::string& folder) {
    // The ways that people spell it. Every program of a session may look, and listing a folder such as /usr/bin is
    // slow.
    for (const char* name : {"/CAP.INI", "/cap.ini", "/CAP.ini", "/Cap.ini"}) {
        const std::string path = folder + name;
        if (const auto text = readFile(path))
            return parseSettings(*text, path);
    }
    return std::nullopt;
}

Settings findSettings(const std::string& programPath) {
    if (const std::string path = environmentValue("CAP_INI"); !path.empty()) {
        const auto text = readFile(path);
        return text ? parseSettings(*text, path) : Settings{.mistakes = {path + ": " + std::strerror(errno)}};
    }
    if (auto settings = settingsIn(programPath.substr(0, programPath.rfind('/'))))
        return *settings;
    const std::string folder = configFolder();
    return folder.empty() ? Settings{} : settingsIn(folder).value_or(Settings{});
}

} // namespace capview::recorder
