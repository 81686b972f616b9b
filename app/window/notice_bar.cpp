#include "app/window/notice_bar.h"

#include "views/common/colour_scale.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"

#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QToolButton>

namespace capview {

NoticeBar::NoticeBar(QWidget* parent)
    : QWidget(parent), message_(new ElidedLabel), more_(new QToolButton), action_(new QPushButton),
      all_(new QPlainTextEdit) {
    setAccessibleName("Notices");
    more_->setCheckable(true);
    more_->setAutoRaise(true);
    more_->setIcon(lineIcon("down"));
    more_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    all_->setReadOnly(true);
    all_->setAccessibleName("All notices");
    all_->setFrameShape(QFrame::NoFrame);
    all_->setMaximumHeight(fontMetrics().height() * 8);
    QToolButton* dismiss = iconButton("close", "Dismiss");
    stack(this, {strip({message_, more_, action_, nullptr, dismiss}), all_, rule()}, 1);
    connect(more_, &QToolButton::toggled, all_, &QWidget::setVisible);
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    connect(action_, &QPushButton::clicked, this, [this] {
        hide();
        std::exchange(act_, {})();
    });
    hide();
}

void NoticeBar::tell(const QStringList& lines) {
    message_->setText(lines.value(0));
    message_->setForegroundRole(QPalette::WindowText);
    all_->setPlainText(lines.join('\n'));
    all_->hide();
    action_->hide();
    more_->setChecked(false);
    more_->setText(QString("%1 more").arg(lines.size() - 1));
    more_->setVisible(lines.size() > 1);
    setVisible(!lines.isEmpty());
}

void NoticeBar::warn(QString message) {
    // A first word gets a capital, but a file's name stays as it is.
    if (message.contains(QRegularExpression("^[a-z]+ ")))
        message[0] = message[0].toUpper();
    tell({message});
    message_->setForegroundRole(QPalette::BrightText);
}

void NoticeBar::offer(const QString& message, const QString& action, std::function<void()> act) {
    tell({message});
    act_ = std::move(act);
    action_->setText(action);
    action_->show();
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
    const QBrush& tint =
        message_->foregroundRole() == QPalette::BrightText ? palette().brightText() : palette().highlight();
    QPainter(this).fillRect(rect(), mixed(palette().window().color(), tint.color(), 0.12));
}

} // namespace capview
