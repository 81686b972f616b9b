#pragma once

#include "model/formats/format.h"

#include <QStringList>

namespace capview {

/// The files that a list of names stands for: an executable belongs to the files named after it.
std::vector<Source> sourcesOf(const QStringList& paths);

/// Reads a file of any known format. Throws an `Error` that names the file, or `Cancelled`.
Profile loadProfile(const Source& source, Progress& progress);
Profile loadProfile(const QString& path);

/// Gives a name to all that the format leaves unnamed, and says if there is nothing to see.
/// Loading ends with this.
void complete(Profile& profile, const std::string& fileName);

/// Reads several files, on all cores, into one profile that has the sections of all.
Profile loadProfiles(std::span<const Source> sources, Progress& progress);

} // namespace capview
