#pragma once

#include <QApplication>

namespace capview {

/// Keeps the program and its other files open when the handling of one event fails.
class Application : public QApplication {
    Q_OBJECT

public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override;

signals:
    void failed(const QString& message);
};

} // namespace capview
