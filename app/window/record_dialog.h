#pragma once

#include "app/window/record_run.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QRadioButton;

namespace capview {

class SamplingForm;

/// Asks for a program to record, and shows its output and the controls meanwhile.
class RecordDialog : public QDialog {
    Q_OBJECT

public:
    /// `capview` is the executable that does the recording; by default, the running one.
    explicit RecordDialog(QWidget* parent = nullptr, const QString& capview = {});

    /// Also ends the program, if it still runs. What was recorded until then is still announced.
    void reject() override;

signals:
    void started();
    /// About once a second while the program runs: the file holds its profile so far.
    void grew(const QString& path);
    /// A profile is ready: the program has ended, or Dump and Stop was pressed.
    void recorded(const QString& path);

private:
    QWidget* makeForm();
    QLayout* makeButtons();
    void updateControls();

    QStringList options() const;
    void start();
    void showOutput(const QString& text);

    RecordRun run_;
    QWidget* form_;
    QLineEdit* program_;
    QLineEdit* arguments_;
    QLineEdit* folder_;
    QRadioButton* sample_;
    SamplingForm* sampling_;
    QWidget* patching_;
    QLineEdit* functions_;
    QLineEdit* imports_;
    QLineEdit* callers_;
    QPlainTextEdit* output_;
    QLabel* status_;
    QPushButton* start_;
    QPushButton* end_;
    QList<QPushButton*> controls_;
};

} // namespace capview
