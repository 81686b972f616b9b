#include "app/window/notice_bar.h"

#include "views/common/colour_scale.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"

#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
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
    all_->setPlainText(lines.join('\n'));
    all_->hide();
    action_->hide();
    more_->setChecked(false);
    more_->setText(QString("%1 more").arg(lines.size() - 1));
    more_->setVisible(lines.size() > 1);
    setVisible(!lines.isEmpty());
}

void NoticeBar::offer(const QString& message, const QString& action, std::function<void()> act) {
    tell({message});
    act_ = std::move(act);
    action_->setText(action);
    action_->show();
}

void NoticeBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), mixed(palette().window().color(), palette().highlight().color(), 0.12));
}

} // namespace capview
