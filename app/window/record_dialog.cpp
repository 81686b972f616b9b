#include "app/window/record_dialog.h"

#include "app/window/form_parts.h"
#include "app/window/sampling_form.h"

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

namespace capview {
namespace {

/// Adds a field with a button that fills it from a file dialog.
void addBrowsable(QFormLayout* form, const QString& title, QLineEdit* field, const std::function<QString()>& choose) {
    auto* button = new QPushButton("Browse…");
    button->setAutoDefault(false);
    button->setAccessibleName(QString("Browse for %1").arg(field->accessibleName()));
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
    : QDialog(parent), run_(capview.isEmpty() ? QCoreApplication::applicationFilePath() : capview),
      output_(new QPlainTextEdit), status_(new QLabel) {
    setWindowTitle("Record");
    output_->setReadOnly(true);
    output_->setAccessibleName("Output");
    output_->setPlaceholderText("The program's output appears here.");
    output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    output_->setMaximumBlockCount(5000);
    status_->setObjectName("status");
    status_->setTextFormat(Qt::PlainText);
    status_->setWordWrap(true);
    status_->setText("Choose a program and press Record. Its profile opens while it runs.");

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(form_ = makeForm());
    layout->addWidget(output_, 1);
    layout->addWidget(status_);
    layout->addLayout(makeButtons());
    resize(sizeHint().expandedTo({720, 560}));

    connect(&run_, &RecordRun::stateChanged, this, &RecordDialog::updateControls);
    connect(&run_, &RecordRun::printed, this, &RecordDialog::showOutput);
    connect(&run_, &RecordRun::statusChanged, status_, &QLabel::setText);
    connect(&run_, &RecordRun::grew, this, [this] { emit grew(run_.livePath()); });
    connect(&run_, &RecordRun::recorded, this, &RecordDialog::recorded);
    // It would cover the profile. After a failure it stays, for its output.
    connect(&run_, &RecordRun::succeeded, this, &QWidget::hide);
    updateControls();
}

QWidget* RecordDialog::makeForm() {
    program_ = makeField("Program", "A path, or a name on the PATH");
    arguments_ = makeField("Arguments", "Put \"double quotes\" around one that holds blanks");
    folder_ = makeField("Folder", "Where it runs and the profile is written");
    folder_->setText(QDir::currentPath());
    auto* timed = new QRadioButton("Count and &time every call of the program and its own libraries");
    timed->setChecked(true);
    functions_ = makeField("Also inside", "Libraries of the system, such as libz; * for all");
    imports_ = makeField("Calls from", "Modules, such as libssl libcrypto; * for all");
    callers_ = makeField("Calls into", "Libraries, such as libc; * for all");
    sample_ = new QRadioButton("Sa&mple any program with perf (estimates, without call counts)");

    patching_ = new QWidget;
    QFormLayout* patching = makeIndentedForm(patching_);
    patching->addRow("A&lso inside:", functions_);
    patching->addRow("Only calls fr&om:", imports_);
    patching->addRow("Only calls &into:", callers_);

    auto* widget = new QWidget;
    auto* form = new QFormLayout(widget);
    form->setContentsMargins({});
    addBrowsable(form, "&Program:", program_,
                 [this] { return QFileDialog::getOpenFileName(this, "Program", folder_->text()); });
    form->addRow("&Arguments:", arguments_);
    addBrowsable(form, "&Folder:", folder_,
                 [this] { return QFileDialog::getExistingDirectory(this, "Folder", folder_->text()); });
    form->addRow("What to time:", timed);
    form->addRow(QString(), patching_);
    form->addRow(QString(), sample_);
    form->addRow(QString(), sampling_ = new SamplingForm);
    connect(sampling_, &SamplingForm::processChanged, this, &RecordDialog::updateControls);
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
    controls_ = {add("&Stop", "Stop recording. The program runs on.", [this] { run_.control("stop"); }),
                 add("&Clear and Restart", "Forget what was recorded, and record from now.",
                     [this] { run_.control("restart"); }),
                 add("&Dump and Stop", "Stop recording and open the profile. The program runs on.",
                     [this] { run_.control("dump"); })};
    row->addStretch();
    end_ = add("&End Program", "Ask the program to end. Press again to kill it.", [this] { run_.end(); });
    start_ = add("&Record", "Run the program.", [this] { start(); });
    start_->setDefault(true);
    add("Close", "Also ends the program, if it still runs.", [this] { reject(); });
    return row;
}

void RecordDialog::updateControls() {
    form_->setEnabled(!run_.isRunning());
    patching_->setEnabled(!sample_->isChecked());
    sampling_->setVisible(sample_->isChecked());
    const bool attaches = sample_->isChecked() && !sampling_->process().isEmpty();
    program_->setEnabled(!attaches);
    arguments_->setEnabled(!attaches);
    end_->setText(attaches ? "&End Sampling" : "&End Program");
    start_->setEnabled(!run_.isRunning() && (attaches || !program_->text().trimmed().isEmpty()));
    end_->setEnabled(run_.isRunning());
    for (QPushButton* button : controls_)
        button->setEnabled(run_.canControl() && !sample_->isChecked());
}

QStringList RecordDialog::options() const {
    if (sample_->isChecked())
        return sampling_->options();
    QStringList words;
    for (const auto& [option, field] : {std::pair("--functions=", functions_), std::pair("--imports=", imports_),
                                        std::pair("--callers=", callers_)}) {
        for (const QString& module : QProcess::splitCommand(field->text().replace(',', ' ')))
            words += option + module;
    }
    return words;
}

void RecordDialog::start() {
    const QDir folder(withHome(folder_->text()));
    if (!folder.exists())
        return status_->setText(QString("There is no folder %1.").arg(folder_->text()));
    QString program = withHome(program_->text().trimmed());
    if (const QFileInfo inFolder(folder, program); inFolder.isFile() && inFolder.isExecutable())
        program = inFolder.absoluteFilePath();
    const QString name =
        (program_->isEnabled() ? QFileInfo(program).fileName() : "process-" + sampling_->process()) + ".cap";
    output_->clear();
    emit started();
    run_.start(QDir(folder.canonicalPath()).filePath(name), options(),
               program_->isEnabled() ? QStringList{program} + QProcess::splitCommand(arguments_->text())
                                     : QStringList());
}

void RecordDialog::reject() {
    if (run_.isRunning())
        run_.end();
    QDialog::reject();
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
