#pragma once

#include <QDateTime>
#include <QDialog>
#include <QProcess>
#include <QStringDecoder>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QRadioButton;

namespace capview {

/// Asks for a program, runs `capview record` on it, and shows its output and the controls meanwhile.
class RecordDialog : public QDialog {
    Q_OBJECT

public:
    /// `capview` is the executable that does the recording; by default, the running one.
    explicit RecordDialog(QWidget* parent = nullptr, const QString& capview = {});
    ~RecordDialog() override;

    /// Also ends the program, if it still runs. What was recorded until then is still announced.
    void reject() override;

signals:
    /// A profile is ready: the program has ended, or Dump and Stop was pressed.
    void recorded(const QString& path);

private:
    QWidget* makeForm();
    QLayout* makeButtons();
    void updateControls();

    QStringList options() const;
    void start();
    void control(const QString& action);
    void endProgram();
    void onRecordFinished();
    void onControlFinished(int exitCode);
    void showOutput(const QString& text);

    bool isRunning() const { return record_.state() != QProcess::NotRunning; }
    /// The processes that are being recorded into this dialog's file.
    QStringList processIds() const;
    /// Whether the file has been written since this was last asked.
    bool takeChange();

    QString capview_;
    QProcess record_;
    QProcess control_;
    QStringDecoder decoder_{QStringDecoder::System};
    QString path_;
    QDateTime lastWritten_;
    bool isEnding_ = false;
    bool isDumpShown_ = false;

    QWidget* form_;
    QLineEdit* program_;
    QLineEdit* arguments_;
    QLineEdit* folder_;
    QRadioButton* sample_;
    QWidget* patching_;
    QCheckBox* ownImports_;
    QLineEdit* imports_;
    QLineEdit* callers_;
    QPlainTextEdit* output_;
    QLabel* status_;
    QPushButton* start_;
    QPushButton* end_;
    QList<QPushButton*> controls_;
};

} // namespace capview
