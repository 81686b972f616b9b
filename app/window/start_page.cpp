#include "app/window/start_page.h"

#include "app/window/settings.h"
#include "model/formats/format.h"
#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QAction>
#include <QDir>
#include <QPushButton>
#include <QToolButton>

namespace capview {
namespace {

QLabel* quietLabel(const QString& text) {
    auto* label = new QLabel(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    label->setAlignment(Qt::AlignCenter);
    label->setWordWrap(true);
    return label;
}

QString formatTitles() {
    QStringList titles;
    for (const Format* format : formats())
        titles += toQString(format->title);
    titles.sort(Qt::CaseInsensitive);
    return titles.join(", ");
}

} // namespace

StartPage::StartPage(const Settings& settings, const QList<QAction*>& actions, QWidget* parent)
    : QWidget(parent), settings_(settings), recent_(new QWidget) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* logo = new QLabel;
    logo->setPixmap(programIcon().pixmap({72, 72}, devicePixelRatioF()));
    auto* title = new QLabel("CapView");
    QFont large = bolder(font());
    large.setPointSizeF(QFontInfo(large).pointSizeF() * 2.2);
    title->setFont(large);

    auto* buttons = new QHBoxLayout;
    for (QAction* action : actions) {
        auto* button = new QPushButton(action->icon(), " " + action->iconText());
        button->setMinimumHeight(fontMetrics().height() * 5 / 2);
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        buttons->addWidget(button);
    }

    auto* column = new QVBoxLayout;
    column->setSpacing(10);
    column->addStretch(2);
    column->addWidget(logo, 0, Qt::AlignHCenter);
    column->addWidget(title, 0, Qt::AlignHCenter);
    column->addWidget(quietLabel("See where a program spends its time. Open a profile, or drop one here."));
    column->addSpacing(10);
    column->addLayout(buttons);
    column->addWidget(recent_);
    column->addStretch(3);
    column->addWidget(quietLabel("Reads " + formatTitles() + "."));
    column->addStrut(fontMetrics().height() * 32);
    auto* layout = new QHBoxLayout(this);
    layout->addStretch();
    layout->addLayout(column);
    layout->addStretch();
    new QGridLayout(recent_);
}

void StartPage::showEvent(QShowEvent* /*event*/) {
    constexpr int kShown = 6;
    qDeleteAll(recent_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    auto* grid = static_cast<QGridLayout*>(recent_->layout());
    grid->setVerticalSpacing(0);
    grid->setColumnStretch(1, 1);
    int row = 0;
    for (const QString& path : settings_.get().recentFiles) {
        const QFileInfo file(path);
        if (!file.exists() || row > kShown)
            continue;
        if (row == 0) {
            auto* heading = new QLabel("Recent");
            heading->setFont(bolder(font()));
            heading->setMargin(4);
            grid->addWidget(heading, row++, 0);
        }
        auto* button = new QToolButton;
        button->setAutoRaise(true);
        button->setText(
            menuText(fontMetrics().elidedText(file.fileName(), Qt::ElideMiddle, fontMetrics().height() * 14)));
        connect(button, &QToolButton::clicked, this, [this, path] { emit fileChosen(path); });
        auto* folder = new ElidedLabel(QDir::toNativeSeparators(file.path()));
        folder->setForegroundRole(QPalette::PlaceholderText);
        folder->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        grid->addWidget(button, row, 0);
        grid->addWidget(folder, row++, 1);
    }
}

} // namespace capview
