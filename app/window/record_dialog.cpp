#include "app/window/record_dialog.h"

#include "app/recorder/host/control.h"

#include <QCheckBox>
#include <QCoreApplication>
#include <QFileDialog>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollBar>
#include <QStyle>

#include <csignal>

namespace capview {
namespace {

QLineEdit* makeField(const QString& name, const QString& placeholder) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(placeholder);
    return field;
}

/// Adds a field with a button that fills it from a file dialog.
void addBrowsable(QFormLayout* form, const QString& title, QLineEdit* field, const std::function<QString()>& choose) {
    auto* button = new QPushButton(RecordDialog::tr("Browse…"));
    button->setAutoDefault(false);
    button->setAccessibleName(RecordDialog::tr("Browse for %1").arg(field->accessibleName()));
    QObject::connect(button, &QPushButton::clicked, field, [=] {
        if (const QString path = choose(); !path.isEmpty())
            field->setText(path);
    });
    auto* row = new QHBoxLayout;
    row->addWidget(field);
    row->addWidget(button);
    auto* label = new QLabel(title);
    label->setBuddy(field);
    form->addRow(label, row);
}

QString withHome(const QString& path) {
    return path == "~" || path.startsWith("~/") ? QDir::homePath() + path.mid(1) : path;
}

} // namespace

RecordDialog::RecordDialog(QWidget* parent, const QString& capview)
    : QDialog(parent), capview_(capview.isEmpty() ? QCoreApplication::applicationFilePath() : capview),
      output_(new QPlainTextEdit), status_(new QLabel) {
    setWindowTitle(tr("Record"));
    output_->setReadOnly(true);
    output_->setAccessibleName(tr("Output"));
    output_->setPlaceholderText(tr("The program's output appears here."));
    output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    output_->setMaximumBlockCount(5000);
    status_->setObjectName("status");
    status_->setTextFormat(Qt::PlainText);
    status_->setWordWrap(true);
    status_->setText(tr("Choose a program and press Record. Its profile opens when it ends."));

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(form_ = makeForm());
    layout->addWidget(output_, 1);
    layout->addWidget(status_);
    layout->addLayout(makeButtons());
    resize(sizeHint().expandedTo({720, 560}));

    record_.setStandardInputFile(QProcess::nullDevice());
    for (QProcess* process : {&record_, &control_}) {
        process->setProcessChannelMode(QProcess::MergedChannels);
        connect(process, &QProcess::readyRead, this, [this, process] { showOutput(decoder_(process->readAll())); });
        connect(process, &QProcess::stateChanged, this, &RecordDialog::updateControls);
        connect(process, &QProcess::errorOccurred, this, [this, process](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart)
                status_->setText(tr("Cannot run %1: %2").arg(capview_, process->errorString()));
        });
    }
    connect(&record_, &QProcess::finished, this, &RecordDialog::onRecordFinished);
    connect(&control_, &QProcess::finished, this, &RecordDialog::onControlFinished);
    updateControls();
}

RecordDialog::~RecordDialog() {
    record_.disconnect(this);
    control_.disconnect(this);
    for (int attempt = 0; attempt < 2 && isRunning(); ++attempt) {
        endProgram();
        record_.waitForFinished(3000);
    }
}

QWidget* RecordDialog::makeForm() {
    program_ = makeField(tr("Program"), tr("A path, or a name on the PATH"));
    arguments_ = makeField(tr("Arguments"), tr("Put \"double quotes\" around one that holds blanks"));
    folder_ = makeField(tr("Folder"), tr("Where it runs and the profile is written"));
    folder_->setText(QDir::currentPath());
    auto* timed = new QRadioButton(tr("&Time every call of code compiled with -finstrument-functions"));
    timed->setChecked(true);
    ownImports_ = new QCheckBox(tr("Also the program's calls to its &libraries (needs no rebuild)"));
    imports_ = makeField(tr("Calls from"), tr("Modules, such as libssl libcrypto; * for all"));
    callers_ = makeField(tr("Calls into"), tr("Libraries, such as libc; * for all"));
    sample_ = new QRadioButton(tr("Sa&mple any program with perf (estimates, without call counts)"));

    patching_ = new QWidget;
    auto* patching = new QFormLayout(patching_);
    patching->setContentsMargins(style()->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth) * 3 / 2, 0, 0, 0);
    patching->addRow(ownImports_);
    patching->addRow(tr("Also calls fr&om:"), imports_);
    patching->addRow(tr("Also calls &into:"), callers_);

    auto* widget = new QWidget;
    auto* form = new QFormLayout(widget);
    form->setContentsMargins({});
    addBrowsable(form, tr("&Program:"), program_,
                 [this] { return QFileDialog::getOpenFileName(this, tr("Program"), folder_->text()); });
    form->addRow(tr("&Arguments:"), arguments_);
    addBrowsable(form, tr("&Folder:"), folder_,
                 [this] { return QFileDialog::getExistingDirectory(this, tr("Folder"), folder_->text()); });
    form->addRow(tr("What to time:"), timed);
    form->addRow(QString(), patching_);
    form->addRow(QString(), sample_);
    connect(program_, &QLineEdit::textChanged, this, &RecordDialog::updateControls);
    connect(sample_, &QRadioButton::toggled, this, &RecordDialog::updateControls);
    return widget;
}

QLayout* RecordDialog::makeButtons() {
    auto* row = new QHBoxLayout;
    const auto add = [&](const QString& text, const QString& tip, const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setToolTip(tip);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    controls_ = {add(tr("&Stop"), tr("Stop recording. The program runs on."), [this] { control("stop"); }),
                 add(tr("&Clear and Restart"), tr("Forget what was recorded, and record from now."),
                     [this] { control("restart"); }),
                 add(tr("&Dump and Stop"), tr("Stop recording and open the profile. The program runs on."),
                     [this] { control("dump"); })};
    row->addStretch();
    end_ = add(tr("&End Program"), tr("Ask the program to end. Press again to kill it."), [this] { endProgram(); });
    start_ = add(tr("&Record"), tr("Run the program."), [this] { start(); });
    start_->setDefault(true);
    add(tr("Close"), tr("Also ends the program, if it still runs."), [this] { reject(); });
    return row;
}

void RecordDialog::updateControls() {
    form_->setEnabled(!isRunning());
    patching_->setEnabled(!sample_->isChecked());
    start_->setEnabled(!isRunning() && !program_->text().trimmed().isEmpty());
    end_->setEnabled(isRunning());
    for (QPushButton* button : controls_)
        button->setEnabled(isRunning() && !sample_->isChecked() && control_.state() == QProcess::NotRunning);
}

QStringList RecordDialog::options() const {
    if (sample_->isChecked())
        return {"--sample"};
    QStringList words;
    if (ownImports_->isChecked())
        words += "--imports=" + program_->text().trimmed();
    for (const auto& [option, field] : {std::pair("--imports=", imports_), std::pair("--callers=", callers_)}) {
        for (const QString& module : QProcess::splitCommand(field->text().replace(',', ' ')))
            words += option + module;
    }
    return words;
}

void RecordDialog::start() {
    const QDir folder(withHome(folder_->text()));
    if (!folder.exists())
        return status_->setText(tr("There is no folder %1.").arg(folder_->text()));
    QString program = withHome(program_->text().trimmed());
    if (const QFileInfo inFolder(folder, program); inFolder.isFile() && inFolder.isExecutable())
        program = inFolder.absoluteFilePath();
    const QString name = QFileInfo(program).fileName();
    path_ = QDir(folder.canonicalPath()).filePath(name + (sample_->isChecked() ? ".perf.data" : ".cap"));
    takeChange();
    isEnding_ = isDumpShown_ = false;
    output_->clear();
    status_->setText(tr("Recording %1…").arg(name));
    record_.setWorkingDirectory(folder.absolutePath());
    record_.start(capview_, QStringList{"record", "-o", QFileInfo(path_).fileName()} + options() +
                                QStringList{"--", program} + QProcess::splitCommand(arguments_->text()));
}

QStringList RecordDialog::processIds() const {
    QStringList ids;
    for (const recorder::Segment& segment : recorder::Segment::all()) {
        if (segment->collected && QFile::decodeName(dumpPath(segment).c_str()) == path_)
            ids += QString::number(segment->process);
    }
    return ids;
}

void RecordDialog::control(const QString& action) {
    // With no ids the command would act on all of the user's recordings.
    if (const QStringList ids = processIds(); ids.empty())
        status_->setText(tr("The program has not loaded the recorder."));
    else
        control_.start(capview_, QStringList{"control", action} + ids);
}

void RecordDialog::onControlFinished(int exitCode) {
    const QString action = control_.arguments().value(1);
    if (action == "restart")
        isDumpShown_ = false;
    if (isRunning())
        status_->setText(exitCode != 0         ? tr("That failed; the output says why.")
                         : action == "restart" ? tr("Cleared, and recording again…")
                                               : tr("Stopped recording. The program runs on."));
    if (action == "dump" && takeChange()) {
        isDumpShown_ = true;
        emit recorded(path_);
    }
}

void RecordDialog::endProgram() {
    if (!std::exchange(isEnding_, true))
        return record_.terminate();
    // The program and not `capview record`, which has yet to write the profile.
    const QStringList ids = processIds();
    for (const QString& id : ids)
        kill(id.toInt(), SIGKILL);
    if (ids.empty())
        record_.kill();
}

void RecordDialog::reject() {
    if (isRunning())
        endProgram();
    QDialog::reject();
}

void RecordDialog::onRecordFinished() {
    const QString ending = record_.exitStatus() == QProcess::CrashExit
                               ? tr("Ended by a signal.")
                               : tr("Ended with status %1.").arg(record_.exitCode());
    const bool isNew = takeChange();
    status_->setText(ending + ' ' +
                     (isNew || isDumpShown_ ? tr("The profile is %1.").arg(path_)
                                            : tr("There is no profile; the output says why.")));
    // After Dump and Stop, the last dump only repeats the one that is open.
    if (isNew && !isDumpShown_)
        emit recorded(path_);
    // It would cover the profile. After a failure it stays, for its output.
    if (isNew && record_.exitStatus() == QProcess::NormalExit && record_.exitCode() == 0)
        hide();
}

bool RecordDialog::takeChange() {
    const QDateTime written = QFileInfo(path_).lastModified();
    return std::exchange(lastWritten_, written) != written && written.isValid();
}

void RecordDialog::showOutput(const QString& text) {
    // A program can print far more than anybody reads, and all on one line.
    constexpr qsizetype kMostAtOnce = 100'000;
    constexpr int kLongestLine = 2000;
    QScrollBar* bar = output_->verticalScrollBar();
    const bool wasAtEnd = bar->value() == bar->maximum();
    QTextCursor end(output_->document());
    end.movePosition(QTextCursor::End);
    if (end.positionInBlock() > kLongestLine)
        end.insertBlock();
    end.insertText(text.right(kMostAtOnce));
    if (wasAtEnd)
        bar->setValue(bar->maximum());
}

} // namespace capview
