#pragma once

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace capview {

/// The Record dialog's choices for sampling.
class SamplingForm : public QWidget {
    Q_OBJECT

public:
    SamplingForm();

    /// The id of the running process that is to be sampled; empty if a program is to be started.
    QString process() const;
    /// For `capview record`.
    QStringList options() const;

signals:
    void processChanged();

private:
    QLineEdit* process_;
    QLineEdit* duration_;
    QLineEdit* frequency_;
    QLineEdit* event_;
    QComboBox* unwinding_;
};

} // namespace capview
