#pragma once

#include "app/cli/options.h"
#include "views/state/scene.h"

namespace capview::cli {

/// What a picture or a page shows.
struct Shown {
    Scene scene;
    QString title;
};

/// The profile under the command's options, compared with that of `--against` if there is one.
Shown shownOf(const QCommandLineParser& parser, const SharedProfile& profile, const SliceOptions& options);

} // namespace capview::cli
