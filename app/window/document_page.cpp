#include "app/window/document_page.h"

#include "app/window/notice_bar.h"
#include "app/window/settings.h"
#include "app/window/workspace.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QFileInfo>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>

namespace capview {
namespace {

constexpr int kProgressSteps = 1000;

QStringList noticesOf(const Profile& profile, const QString& prefix = {}) {
    QStringList lines;
    for (const std::string& line : profile.notices.lines())
        lines += prefix.isEmpty() ? capitalised(toQString(line)) : prefix + toQString(line);
    return lines;
}

} // namespace

DocumentPage::DocumentPage(std::vector<Source> sources, Settings& settings, Document::Kind kind, QWidget* parent)
    : QWidget(parent), settings_(settings), document_(std::move(sources), kind), notices_(new NoticeBar),
      messages_(new NoticeBar), pages_(new QStackedWidget), status_(new QLabel), progress_(new QProgressBar),
      cancel_(new QPushButton("Cancel")) {
    document_.load();
    pages_->addWidget(makeWaitingPage());
    stack(this, {notices_, messages_, pages_}, 2);
    connect(&document_, &Document::loaded, this, &DocumentPage::showProfile);
    connect(&document_, &Document::failed, this, &DocumentPage::showFailure);
    connect(&document_, &Document::changedOnDisk, this,
            [this] { messages_->offer(document_.name() + " has changed.", "Reload", [this] { reload(); }); });
    connect(&progressTimer_, &QTimer::timeout, this, [this] {
        // A pipe has no known end, and gets a bar that only shows that work goes on.
        progress_->setMaximum(document_.progress() > 0 ? kProgressSteps : 0);
        progress_->setValue(static_cast<int>(document_.progress() * kProgressSteps));
    });
    progressTimer_.start(50);
}

QWidget* DocumentPage::makeWaitingPage() {
    status_->setObjectName("Status");
    status_->setText("Loading " + document_.name() + "…");
    status_->setTextFormat(Qt::PlainText);
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    status_->setAlignment(Qt::AlignCenter);
    status_->setWordWrap(true);
    progress_->setTextVisible(false);
    progress_->setAccessibleName("Loading");
    progress_->setFixedSize(fontMetrics().height() * 20, 8);
    connect(cancel_, &QPushButton::clicked, this, &DocumentPage::closeRequested);
    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setSpacing(14);
    grid->addWidget(status_, 1, 1);
    grid->addWidget(progress_, 2, 1, Qt::AlignHCenter);
    grid->addWidget(cancel_, 3, 1, Qt::AlignHCenter);
    for (const int row : {0, 4})
        grid->setRowStretch(row, 1);
    for (int column = 0; column < 3; ++column)
        grid->setColumnStretch(column, column == 1 ? 2 : 1);
    setFocusProxy(cancel_);
    return page;
}

void DocumentPage::showProfile(const Document::OtherFiles& others, const QStringList& troubles) {
    // A live profile would bring back every second what the user has closed.
    if (const QStringList notices = noticesOf(*document_.profile());
        std::exchange(toldNotices_, notices) != notices || document_.isOnDisk())
        notices_->tell(notices);
    if (document_.isOnDisk() && document_.sources().size() == 1)
        settings_.addRecentFile(document_.sources().front().path);
    if (workspace_) {
        QStringList lines = troubles;
        for (const auto& [sources, profile] : others)
            if (profile)
                lines += noticesOf(*profile, QFileInfo(sources.front().path).fileName() + ": ");
        messages_->tell(lines);
        if (other_ && other_->profile())
            other_.reset();
        return workspace_->setProfile(document_.profile(), others);
    }
    // What became of a file to compare with, which may have loaded first, is still worth reading.
    if (!other_)
        messages_->tell({});

    workspace_ = new Workspace(document_.profile(), document_.firstScope(), settings_);
    pages_->addWidget(workspace_);
    connect(workspace_, &Workspace::changed, this, [this] {
        if (workspace_->pane().state().isBusy() || pages_->currentWidget() == workspace_)
            return;
        progressTimer_.stop();
        pages_->setCurrentWidget(workspace_);
        setFocusProxy(workspace_);
        if (isVisible())
            setFocus();
    });
    connect(workspace_, &Workspace::changed, this, &DocumentPage::changed);
    connect(workspace_, &Workspace::menuRequested, this, &DocumentPage::menuRequested);
    connect(workspace_, &Workspace::failed, this, &DocumentPage::showFailure);
    if (other_ && other_->profile())
        compareWith(*other_, earlier_);

    emit changed();
}

void DocumentPage::showFailure(const QString& message) {
    if (workspace_)
        return messages_->warn(message);
    progressTimer_.stop();
    progress_->hide();
    status_->setText(message);
    cancel_->setText("Close");
}

void DocumentPage::reload() {
    document_.load(workspace_ ? workspace_->otherFiles() : std::vector<std::vector<Source>>());
    if (workspace_)
        messages_->offer("Reloading " + document_.name() + "…", "Cancel", [this] { document_.cancel(); });
}

void DocumentPage::compareWith(const Source& source, Earlier earlier) {
    earlier_ = earlier;
    other_ = std::make_unique<Document>(std::vector{source});
    connect(other_.get(), &Document::failed, this, [this](const QString& message) { messages_->warn(message); });
    connect(other_.get(), &Document::loaded, this, [this] {
        if (workspace_)
            compareWith(*other_, earlier_);
    });
    other_->load();
    messages_->offer("Loading " + other_->name() + "…", "Cancel", [this] { other_->cancel(); });
}

void DocumentPage::compareWith(const Document& other, Earlier earlier) {
    messages_->tell(noticesOf(*other.profile(), other.name() + ": "));
    const bool sameName = other.name() == document_.name();
    const auto nameOf = [sameName](const Document& side) {
        return sameName ? side.sources().front().path : side.name();
    };
    const bool isLater = earlier == Earlier::ByDate && other.isLaterThan(document_);
    workspace_->showScope(lastRunScope(*workspace_->profile()));
    workspace_->pane().state().change([&](Recipe& recipe) {
        recipe.baseline = {other.profile(), lastRunScope(*other.profile()),
                           nameOf(other),   nameOf(document_),
                           other.sources(), isLater};
    });
}

void DocumentPage::runTask(const QString& doing, std::function<QString()> work) {
    messages_->tell({doing});
    std::erase_if(tasks_, [](const auto& task) { return !task->isRunning(); });
    tasks_.push_back(std::make_unique<LatestJob>(LatestJob::Unwanted::Finishes));
    tasks_.back()->start(
        [this, work = std::move(work)](Progress&) { return [this, answer = work()] { messages_->tell({answer}); }; },
        [this](const QString& message) { messages_->warn(message); });
}

} // namespace capview
