#include "model/profile/sites.h"

#include "model/base/limits.h"

namespace capview {

FileId SiteTable::internFile(std::string_view path) {
    if (path.empty())
        return 0;
    if (const auto found = fileIds_.find(path); found != fileIds_.end())
        return found->second;
    const auto file = static_cast<FileId>(files_.size());
    fileIds_.emplace(files_.emplace_back(path), file);
    return file;
}

SiteId SiteTable::intern(const Site& site) {
    const auto [found, isNew] = ids_.try_emplace(site, static_cast<SiteId>(sites_.size()));
    if (isNew) {
        if (sites_.size() >= limits::kNodes)
            limits::refuse(limits::kNodes, "lines and instructions");
        sites_.push_back(site);
    }
    return found->second;
}

} // namespace capview
