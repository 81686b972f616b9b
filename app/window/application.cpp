#include "app/window/application.h"

#include "model/base/latest_job.h"

namespace capview {

bool Application::notify(QObject* receiver, QEvent* event) {
    try {
        return QApplication::notify(receiver, event);
    } catch (const std::exception& failure) {
        // Later, since the failure may have come in the middle of painting.
        QMetaObject::invokeMethod(
            this, [this, message = messageOf(failure)] { emit failed(message); }, Qt::QueuedConnection);
        return true;
    }
}

} // namespace capview
