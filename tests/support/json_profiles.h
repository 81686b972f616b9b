#pragma once

#include "model/profile/profile.h"

#include <QByteArray>
#include <QString>

namespace capview::test {

/// Lets a test write its JSON with single quotes.
inline QByteArray json(QByteArray text) {
    return text.replace('\'', '"');
}

/// The self cost of each line in the first section.
inline QString lineCostsOf(const Profile& profile) {
    const SitePaths& paths = profile.sections[0].sitePaths;
    std::string text;
    for (SitePathId path = 0; path < paths.size(); ++path) {
        const Site& site = profile.sites[paths.site[path]];
        text += std::string(profile.sites.path(site.file)) + ":" + std::to_string(site.line) + " " +
                std::to_string(paths.self[0][path]) + "\n";
    }
    return QString::fromStdString(text);
}

} // namespace capview::test
