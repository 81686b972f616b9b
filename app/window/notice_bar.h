#pragma once

#include <QWidget>

#include <functional>

class QLabel;
class QPlainTextEdit;
class QPushButton;
class QToolButton;

namespace capview {

/// A quiet bar above the data, for what the user should know but need not answer.
class NoticeBar : public QWidget {
    Q_OBJECT
public:
    explicit NoticeBar(QWidget* parent = nullptr);

    /// Shows the first line, and offers the rest. With no lines the bar goes.
    void tell(const QStringList& lines);
    /// Says that something failed.
    void warn(QString message);
    /// A message with one thing to do about it.
    void offer(const QString& message, const QString& action, std::function<void()> act);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* message_;
    QToolButton* more_;
    QPushButton* action_;
    QPlainTextEdit* all_;
    std::function<void()> act_;
};

} // namespace capview
