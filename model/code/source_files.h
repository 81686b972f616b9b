#pragma once

#include "model/base/lazy.h"

#include <QDateTime>
#include <QMultiHash>
#include <QStringList>

#include <string>
#include <vector>

namespace capview::code {

struct SourceFile {
    QString path; ///< Where it was found; empty if it was not.
    QDateTime modified;
    std::vector<std::string> lines; ///< With blanks for tabs. Empty if it cannot be shown.
    std::string trouble;            ///< Why not, to follow the file's name in a sentence.
};

/// Finds source files by the paths that a profile or a binary recorded. Safe on any thread.
class SourceFiles {
public:
    /// Both are tried with ever shorter ends of a path. Only the user's own folders are also searched in depth.
    SourceFiles(QStringList nearFolders, QStringList ownFolders);

    /// A path is only data: nothing but a regular text file of bounded size is read.
    SourceFile read(std::string_view recordedPath) const;

private:
    QString find(std::string_view recordedPath) const;
    QString findInDepth(const QStringList& parts) const;

    QStringList nearFolders_, ownFolders_;
    Lazy<QMultiHash<QString, QString>> pathsByName_;
};

} // namespace capview::code
