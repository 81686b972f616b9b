#include "views/source/source_view.h"

#include "model/query/lookup.h"
#include "model/text/names.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/source/code_reading.h"
#include "views/source/editor.h"

#include <QApplication>
#include <QCheckBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QTimer>
#include <QToolButton>

namespace capview {
namespace {

int rowOfLine(const CodePane& pane, const CodeRow::Line& line) {
    const auto found = std::ranges::find_if(
        pane.rows(), [&](const CodeRow& row) { return row.kind == CodeRow::Kind::Code && row.line == line; });
    return found == pane.rows().end() || line.number == 0 ? -1 : static_cast<int>(found - pane.rows().begin());
}

QToolButton* textButton() {
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    return button;
}

} // namespace

SourceView::SourceView(SectionState& state, QWidget* parent)
    : QWidget(parent), state_(state), lines_(new CodePane(state, "Source lines")),
      instructions_(new CodePane(state, "Instructions")), active_(lines_), title_(new ElidedLabel),
      notice_(new ElidedLabel), find_(findField("search", "Find in the code", "Find in the code")),
      showsInstructions_(new QCheckBox("Instructions")), chooseFolder_(textButton()), edit_(textButton()) {
    auto* panes = new QSplitter;
    panes->addWidget(lines_);
    panes->addWidget(instructions_);
    panes->setSizes({5700, 4300});
    panes->setChildrenCollapsible(false);
    instructions_->hide();
    noticeBar_ = strip({notice_, nullptr, chooseFolder_});
    stack(this, {makeHeader(), noticeBar_, panes}, 2);
    noticeBar_->hide();
    setFocusProxy(lines_);
    addActions();

    connect(&state, &SectionState::snapshotChanged, this, &SourceView::refresh);
    connect(&state, &SectionState::selectionChanged, this, &SourceView::refresh);
    for (CodePane* pane : {lines_, instructions_}) {
        connect(pane, &CodePane::currentRowChanged, this, [this, pane] { link(*pane); });
        connect(pane, &CodePane::activated, this, [this, pane] { enter(*pane); });
    }
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) {
        if (now == lines_ || now == instructions_)
            active_ = static_cast<CodePane*>(now);
    });
}

SourceView::~SourceView() {
    // Focus moves as the children go, and must not call back.
    qApp->disconnect(this);
}

bool SourceView::canShow(const Profile& profile) {
    // Menus ask at every change, and what a format says of functions it says of the first ones.
    constexpr std::size_t kMostAsked = 1000;
    for (FunctionId function = 1; function < std::min(profile.functions.size(), kMostAsked); ++function)
        if (!profile.functions.file(function).empty() || !profile.functions.module(function).empty())
            return true;
    return hasSites(profile);
}

QWidget* SourceView::makeHeader() {
    title_->setFont(bolder(font()));
    find_->setFixedWidth(fontMetrics().height() * 11);
    connect(find_, &QLineEdit::textChanged, this, [this] { find(0); });
    connect(showsInstructions_, &QCheckBox::clicked, this, [this](bool shows) {
        state_.memory<Memory>().showsInstructions = shows;
        showNotices();
    });
    QToolButton* costlier = iconButton("up", "The next hotter line (Shift+H)");
    QToolButton* cheaper = iconButton("down", "The next hottest line (H)");
    connect(costlier, &QToolButton::clicked, this, [this] { active_->stepByCost(-1); });
    connect(cheaper, &QToolButton::clicked, this, [this] { active_->stepByCost(1); });
    return strip({title_, nullptr, cheaper, costlier, find_, edit_, showsInstructions_});
}

void SourceView::addActions() {
    const auto add = [this](const QString& text, const QKeySequence& key, auto act) {
        auto* action = new QAction(text, this);
        action->setShortcut(key);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, act);
        for (CodePane* pane : {lines_, instructions_})
            pane->addAction(action);
        return action;
    };
    add("&Go to the Callee or Target", {}, [this] { enter(*active_); });
    add("Go &Back", {"Backspace"}, [this] {
        if (!active_->jumpBack() && state_.canGo(-1))
            state_.go(-1);
    });
    add("Next &Hottest", {"H"}, [this] { active_->stepByCost(1); });
    add("&Previous Hottest", {"Shift+H"}, [this] { active_->stepByCost(-1); });
    add("&Find in the Code", {"/"}, [this] {
        find_->setFocus();
        find_->selectAll();
    });
    add("&Copy", {}, [this] { active_->copy(); });
    add({}, {}, [] {})->setSeparator(true);
    edit_->setDefaultAction(add("Open in &Editor", {"E"}, [this] { openInEditor(); }));
    add("Choose E&ditor…", {}, [this] {
        if (const QString editor = askForEditor(this, settings_.editor); !editor.isEmpty())
            changeSettings([&](SourceSettings& settings) { settings.editor = editor; });
    });
    chooseFolder_->setDefaultAction(add("Add &Source Folder…", {}, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, "Add Source Folder"); !folder.isEmpty())
            changeSettings([&](SourceSettings& settings) {
                settings.folders.prepend(folder);
                settings.folders.removeDuplicates();
            });
    }));
    add("F&orget Source Folders", {},
        [this] { changeSettings([](SourceSettings& settings) { settings.folders.clear(); }); });
    for (CodePane* pane : {lines_, instructions_})
        pane->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void SourceView::setSettings(const SourceSettings& settings) {
    if (std::exchange(settings_, settings).folders != settings.folders) {
        snapshot_.reset();
        refresh();
    }
}

void SourceView::changeSettings(const std::function<void(SourceSettings&)>& edit) {
    SourceSettings changed = settings_;
    edit(changed);
    setSettings(changed);
    emit settingsChanged(changed);
}

void SourceView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void SourceView::refresh() {
    const std::shared_ptr<const Snapshot>& snapshot = state_.snapshot();
    if (!isVisible() || !snapshot)
        return;
    const FunctionId function = functionToShow(state_);
    if (snapshot == snapshot_.lock() && function == function_)
        return;
    snapshot_ = snapshot;
    function_ = function;
    const std::string_view name = function == kNoFunction ? "" : snapshot->slice->nameOfFunction(function);
    title_->setText(toQString(briefName(name)));
    name_ = function == kNoFunction ? "" : qualifiedName(snapshot->slice->names(), function);
    load(*lines_, linesJob_, SiteDetail::Lines);
    load(*instructions_, instructionsJob_, SiteDetail::Instructions);
}

void SourceView::load(CodePane& pane, LatestJob& job, SiteDetail detail) {
    const auto clear = [this, &pane](const QString& text) {
        pane.showCode(std::make_shared<ShownCode>(), text);
        showNotices();
    };
    const CodeReading read = codeReading(state_, settings_.folders, function_, detail);
    if (!read) {
        job.cancel();
        return clear("Select a function that this profile has, to see its code.");
    }
    job.start([this, &pane,
               read](Progress& progress) { return [this, &pane, shown = read(progress)] { present(pane, shown); }; },
              [clear](const QString& message) { clear(capitalised(message)); });
    // Most answers come at once, and an empty pane before each would flicker.
    constexpr int kPatienceMs = 150;
    QTimer::singleShot(kPatienceMs, this, [this, &job, clear, name = name_] {
        if (job.isRunning() && name == name_)
            clear("Reading…");
    });
}

void SourceView::present(CodePane& pane, std::shared_ptr<const ShownCode> shown) {
    const QString notices = toQString(shown->code.notices.empty() ? "" : shown->code.notices.front());
    pane.showCode(std::move(shown),
                  &pane == instructions_
                      ? notices
                      : notices +
                            "\n\nBuild with -g for lines, and name the folder of your sources if they have moved.");
    showNotices();
    if (&pane == lines_) {
        const auto place = places_.find(name_);
        if (const int row = place == places_.end() ? -1 : rowOfLine(pane, place->second); row >= 0) {
            pane.goTo(row);
        } else {
            pane.stepByCost(1);
            places_.erase(name_);
        }
    }
    if (!linesJob_.isRunning() && lines_->current() && lines_->current()->line.number > 0)
        return mark(*lines_);
    const QScopedValueRollback linking(isLinking_, true);
    instructions_->stepByCost(instructions_->current() ? 0 : 1);
}

void SourceView::showNotices() {
    const CodeRows &lines = lines_->shown().code, &instructions = instructions_->shown().code;
    const bool isWanted = state_.memory<Memory>().showsInstructions.value_or(instructions.hasCosts);
    if (!instructionsJob_.isRunning()) {
        showsInstructions_->setVisible(!instructions.rows.empty());
        showsInstructions_->setChecked(isWanted);
        instructions_->setVisible(isWanted && !instructions.rows.empty());
    }
    if (instructions_->isHidden())
        active_ = lines_;
    QStringList notices;
    for (const CodePane* pane : {lines_, instructions_})
        for (const std::string& notice : pane->shown().code.notices)
            if (!pane->isHidden() && !pane->rows().empty())
                notices += toQString(notice);
    notices.removeDuplicates();
    notice_->setText(notices.join(' '));
    // That a recording has no line costs is no fault.
    const bool isUsual = !lines.hasCosts && notices.size() == 1;
    notice_->setForegroundRole(isUsual ? QPalette::PlaceholderText : QPalette::BrightText);
    const bool needsFolder = lines.lacksSource || (lines.rows.empty() && !linesJob_.isRunning());
    chooseFolder_->setVisible(needsFolder);
    noticeBar_->setVisible(!notices.isEmpty() || needsFolder);
    // The demo's source is built in, and is no file that an editor could open.
    edit_->setVisible(
        std::ranges::any_of(lines.foundFiles, [](const auto& file) { return file.second.startsWith('/'); }));
}

void SourceView::link(CodePane& from) {
    if (isLinking_ || !from.current())
        return;
    mark(from);
    if (lines_->current() && !linesJob_.isRunning())
        places_[name_] = lines_->current()->line;
}

void SourceView::mark(CodePane& from) {
    const QScopedValueRollback linking(isLinking_, true);
    const CodeRow& current = *from.current();
    from.markLinked({});
    if (&from == lines_)
        return instructions_->markLinked([&line = current.line](const CodeRow& row) {
            return line.number > 0 && (row.line == line || std::ranges::count(row.inlinedAt, line) > 0);
        });
    // The innermost of its lines that the source shows.
    CodeRow::Line line = current.line;
    for (auto outer = current.inlinedAt.rbegin(); outer != current.inlinedAt.rend() && rowOfLine(*lines_, line) < 0;)
        line = *outer++;
    lines_->markLinked([&](const CodeRow& row) { return line.number > 0 && row.line == line; });
}

void SourceView::enter(CodePane& pane) {
    const std::size_t row = pane.currentIndex().row();
    if (!pane.current() || isBusy())
        return;
    if (const int target = pane.shown().arrows.targetOf(static_cast<int>(row)); target >= 0)
        return pane.jumpTo(target);
    const bool hasCalls = pane.current()->kind == CodeRow::Kind::Code && row + 1 < pane.rows().size();
    const CodeRow& call = pane.rows()[row + hasCalls];
    const Slice& slice = *state_.snapshot()->slice;
    if (call.callee == kNoFunction)
        return pane.jumpTo(rowOfLine(pane, call.inlinedCode));
    const FunctionId callee = translated(call.callee, pane.shown().slice->names(), slice.names());
    if (!slice.costOf(callee))
        return;
    // So that Back returns here, also from the function that was shown without being selected.
    if (state_.selection().function != function_)
        state_.selectFunction(function_);
    if (const NodeId caller = state_.selection().node; caller != kNoNode)
        for (const NodeId child : slice.tree().children(caller))
            if (slice.tree().function[child] == callee)
                return state_.selectNode(child);
    state_.selectFunction(callee);
}

void SourceView::find(int firstStep) {
    CodePane* other = active_ == lines_ ? instructions_ : lines_;
    other->find({}, 0);
    if (!active_->find(find_->text(), firstStep) && other->isVisible() && other->find(find_->text(), firstStep))
        active_ = other;
}

void SourceView::keyPressEvent(QKeyEvent* event) {
    const int key = find_->hasFocus() ? event->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        find(event->modifiers() & Qt::ShiftModifier ? -1 : 1);
    } else if (key == Qt::Key_Escape) {
        find_->clear();
        active_->setFocus();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void SourceView::openInEditor() {
    const CodeRow* row = lines_->current() || lines_->rows().empty() ? lines_->current() : &lines_->rows().front();
    const auto& files = lines_->shown().code.foundFiles;
    const auto file = row ? files.find(row->line.file) : files.end();
    if (file == files.end() || !file->second.startsWith('/'))
        return;
    const QString path = file->second;
    const unsigned line = row->line.number;
    const QString editor = settings_.editor.isEmpty() ? askForEditor(this, {}) : settings_.editor;
    if (editor.isEmpty())
        return;
    const bool hasStarted = startEditor(editor, path, line);
    if (const QString kept = hasStarted ? editor : QString(); kept != settings_.editor)
        changeSettings([&](SourceSettings& settings) { settings.editor = kept; });
    if (!hasStarted)
        emit state_.failed("The editor could not be started: " + editor);
}

} // namespace capview
