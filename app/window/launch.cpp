#include "app/window/launch.h"

#include "app/window/application.h"
#include "app/window/document_page.h"
#include "app/window/main_window.h"
#include "app/window/settings.h"
#include "app/window/theme.h"
#include "views/common/icons.h"

#include <QFileInfo>

namespace capview {

int runWindow(char* programName, const Launch& launch) {
    int argumentCount = 1;
    const Application application(argumentCount, &programName);
    QApplication::setDesktopFileName(CAPVIEW_APP_ID);
    QApplication::setWindowIcon(programIcon());
    Settings settings;
    installStyle();
    applyTheme(settings.get().theme);
    {
        MainWindow window(settings);
        if (launch.showsDemo)
            window.openDemo();
        const std::string unit = launch.unit.toStdString();
        window.open(launch.compares ? launch.files.mid(1) : launch.files, unit);
        if (launch.compares)
            window.page()->compareWith(Source{.path = QFileInfo(launch.files.front()).absoluteFilePath(), .unit = unit},
                                       DocumentPage::Earlier::Other);
        window.show();
        QApplication::exec();
    }
    // All other work is cancelled, but a load that waits on a silent pipe never learns so.
    constexpr int kLongestWaitMs = 1000;
    if (!LatestJob::waitForAll(LatestJob::Unwanted::Stops, kLongestWaitMs))
        std::quick_exit(0);
    return 0;
}

} // namespace capview
