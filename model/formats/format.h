#pragma once

#include "model/io/input.h"
#include "model/profile/profile.h"

#include <span>

namespace capview {

/// A file to load.
struct Source {
    QString path;
    QString executable;         ///< The program that wrote it, for formats that hold only addresses. May be empty.
    bool keepsContexts = false; ///< Whether a function that is listed for each chain of callers stays that many.
    std::string unit;           ///< Of the counts, for formats that name none. May be empty.

    bool operator==(const Source&) const = default;
};

/// What a reader works with. It fills `profile`, adds a notice for what it can read past, and throws `Error` otherwise.
struct Reading {
    const Source& source;
    Input& input;
    Progress& progress;
    Profile& profile;
};

struct Format {
    std::string_view id;    ///< As reports name it.
    std::string_view title; ///< As people name it.
    /// Tells from the first bytes, which may end in mid-line, whether a file has this format.
    bool (*recognises)(std::string_view head);
    void (*read)(const Reading& reading);
    /// A laxer test, for a file that no format recognises, but that has the id as an extension. Most have none.
    bool (*canRead)(std::string_view head) = nullptr;
};

/// Every format, in the order in which they are tried.
std::span<const Format* const> formats();

} // namespace capview
