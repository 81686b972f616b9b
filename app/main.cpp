#include "app/cli/command.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    using namespace capview;
    QCoreApplication::setApplicationName("capview");
    QCoreApplication::setApplicationVersion(CAPVIEW_VERSION);
    for (const cli::Command& command : cli::commands()) {
        if (argc > 1 && command.name == argv[1]) {
            const cli::Arguments arguments(argv + 2, argv + argc);
            // Qt would take options such as -qmljsdebugger out of a recorded program's arguments.
            int nameOnly = 1;
            const QCoreApplication application(nameOnly, argv);
            return cli::run(command, arguments);
        }
    }
    return cli::WrongUsage;
}
