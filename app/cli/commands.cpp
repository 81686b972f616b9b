#include "app/cli/command.h"

namespace capview::cli {

int report(const Arguments&);
int diff(const Arguments&);
int exportTo(const Arguments&);
bool exportsPicture(const Arguments&);
int record(const Arguments&);
int control(const Arguments&);
int setup(const Arguments&);

std::span<const Command> commands() {
    static const std::vector<Command> all{
        {"report", "Print a profile's functions, tree, callers or findings", report},
        {"diff", "Compare two profiles", diff},
        {"export", "Save a profile as a web page, a picture or another format", exportTo, exportsPicture},
#ifdef CAPVIEW_RECORDER
        {"record", "Run a program and record its profile", record},
        {"control", "Stop, restart or dump the recording of running programs", control},
        {"setup", "Attach the recorder to every program, or detach it", setup},
#endif
    };
    return all;
}

} // namespace capview::cli
