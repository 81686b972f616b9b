#pragma once

#include <QWidget>

namespace capview {

class Settings;

/// What shows while no file is open: the ways to begin, and the recent files.
class StartPage : public QWidget {
    Q_OBJECT
public:
    /// `actions` become its buttons.
    StartPage(const Settings& settings, const QList<QAction*>& actions, QWidget* parent = nullptr);

signals:
    void fileChosen(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    const Settings& settings_;
    QWidget* recent_;
};

} // namespace capview
