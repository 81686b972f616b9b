#include "views/ranges/range_dialog.h"

#include "model/base/error.h"
#include "views/common/colour_scale.h"
#include "views/common/text.h"
#include "views/ranges/range_axis.h"

#include <QCheckBox>
#include <QColorDialog>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QGroupBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QSaveFile>
#include <QTextStream>

namespace capview {
namespace {

constexpr const char* kSchemeFilter = "Range schemes (*.json)";
constexpr qint64 kLargestScheme = 1 << 16;

template <typename Button>
Button* makeButton(const QString& text, const QString& tooltip) {
    auto* button = new Button(text);
    button->setObjectName(QString(text).remove('&').remove("…"));
    button->setToolTip(tooltip);
    if constexpr (std::is_same_v<Button, QPushButton>)
        button->setAutoDefault(false);
    return button;
}

} // namespace

RangeDialog::RangeDialog(Window window, ColourRanges ranges, bool prunes, QWidget* parent)
    : QDialog(parent), ranges_(std::move(ranges)), axis_(new RangeAxis), reason_(new QLabel) {
    setWindowTitle(window == Window::Tree ? "Ranges of the Tree" : "Ranges of the List");
    reason_->setObjectName("Reason");
    reason_->setTextFormat(Qt::PlainText);
    reason_->setWordWrap(true);
    // Its line stays while it is empty, so that the controls below do not jump.
    reason_->setMinimumHeight(fontMetrics().height());
    reason_->setForegroundRole(QPalette::BrightText);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel | QDialogButtonBox::Help);

    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(10);
    layout->addLayout(makeSchemeRow());
    layout->addWidget(axis_);
    layout->addWidget(makeEditor());
    layout->addWidget(reason_);
    layout->addLayout(makeOptions(window, prunes));
    layout->addStretch();
    layout->addWidget(buttons);

    connect(buttons, &QDialogButtonBox::accepted, this, &RangeDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &RangeDialog::reject);
    connect(buttons, &QDialogButtonBox::helpRequested, this, &RangeDialog::helpRequested);
    connect(axis_, &RangeAxis::selected, this, &RangeDialog::select);
    connect(axis_, &RangeAxis::boundDragged, this, [this](std::size_t index, double percent) {
        ranges_.setBounds(index, percent, ranges_.above(index));
        select(index);
    });
    select(ranges_.size() - 1);
    axis_->setFocus();
}

QLayout* RangeDialog::makeSchemeRow() {
    preset_ = new QComboBox;
    preset_->setPlaceholderText("Custom");
    for (const Preset& preset : presets())
        preset_->addItem(preset.name);
    connect(preset_, &QComboBox::activated, this, [this](int index) {
        ranges_ = presets()[index].ranges;
        select(selected_);
    });
    auto* label = new QLabel("&Preset:");
    label->setBuddy(preset_);
    auto* importButton = makeButton<QPushButton>("&Import…", "Read a range scheme from a file");
    auto* exportButton = makeButton<QPushButton>("&Export…", "Save these ranges as a scheme");
    connect(importButton, &QPushButton::clicked, this, &RangeDialog::importScheme);
    connect(exportButton, &QPushButton::clicked, this, &RangeDialog::exportScheme);

    auto* row = new QHBoxLayout;
    row->addWidget(label);
    row->addWidget(preset_);
    row->addStretch();
    row->addWidget(importButton);
    row->addWidget(exportButton);
    return row;
}

QWidget* RangeDialog::makeEditor() {
    auto* group = new QGroupBox("Selected range");
    auto* grid = new QGridLayout(group);
    const auto addBound = [grid](int row, const QString& name) {
        auto* field = new QLineEdit;
        field->setObjectName(QString(name).remove('&'));
        field->setAlignment(Qt::AlignRight);
        field->setMaximumWidth(field->fontMetrics().height() * 5);
        auto* label = new QLabel(name + ":");
        label->setBuddy(field);
        grid->addWidget(label, row, 0);
        grid->addWidget(field, row, 1);
        grid->addWidget(new QLabel("%"), row, 2);
        return field;
    };
    above_ = addBound(0, "&Above");
    below_ = addBound(1, "&Below");
    above_->setToolTip("The range's top bound, which it does not include");
    below_->setToolTip("The range's bottom bound, which it includes");

    colour_ = makeButton<QPushButton>("C&olor…", "Choose the range's colour");
    blackText_ = makeButton<QRadioButton>("Blac&k", "Black text on this colour");
    whiteText_ = makeButton<QRadioButton>("&White", "White text on this colour");
    grid->setColumnMinimumWidth(3, 20);
    grid->addWidget(colour_, 0, 4, 1, 3, Qt::AlignLeft);
    grid->addWidget(new QLabel("Text Color:"), 1, 4);
    grid->addWidget(blackText_, 1, 5);
    grid->addWidget(whiteText_, 1, 6);
    grid->setColumnStretch(7, 1);

    auto* changeButton = makeButton<QPushButton>("&Change", "Apply these edits to the selected range");
    auto* addButton = makeButton<QPushButton>("A&dd", "Split the selected range at the bound that you edited");
    delete_ = makeButton<QPushButton>("De&lete", "Join the selected range to the one below it");
    auto* actions = new QHBoxLayout;
    for (QAbstractButton* button : std::initializer_list<QAbstractButton*>{changeButton, addButton, delete_})
        actions->addWidget(button);
    actions->addStretch();
    grid->addLayout(actions, 2, 0, 1, 8);

    connect(colour_, &QPushButton::clicked, this, [this] {
        if (const QColor chosen = QColorDialog::getColor(pendingColour_, this); chosen.isValid())
            showPendingColour(chosen);
    });
    connect(changeButton, &QPushButton::clicked, this, [this] { attempt([this] { change(); }); });
    connect(addButton, &QPushButton::clicked, this, [this] { attempt([this] { add(); }); });
    connect(delete_, &QPushButton::clicked, this, [this] { attempt([this] { remove(); }); });
    return group;
}

QLayout* RangeDialog::makeOptions(Window window, bool prunes) {
    const bool isTree = window == Window::Tree;
    prune_ = makeButton<QCheckBox>("P&rune Out Range", "Hide every box whose total is in the bottom range");
    bothWindows_ = makeButton<QCheckBox>(isTree ? "Use in the lis&t too" : "Use in the &tree too", {});
    asDefault_ = makeButton<QCheckBox>("&Use as default", "Windows opened later start with these ranges");
    auto* row = new QHBoxLayout;
    for (QAbstractButton* option : {prune_, bothWindows_, asDefault_})
        row->addWidget(option);
    row->addStretch();
    prune_->setChecked(prunes);
    prune_->setHidden(!isTree);
    return row;
}

bool RangeDialog::prunes() const {
    return prune_->isChecked() && ranges_.size() > 1;
}

bool RangeDialog::isForBothWindows() const {
    return bothWindows_->isChecked();
}

bool RangeDialog::isNewDefault() const {
    return asDefault_->isChecked();
}

void RangeDialog::select(std::size_t index) {
    selected_ = std::min(index, ranges_.size() - 1);
    axis_->setRanges(ranges_, selected_);
    above_->setText(toQString(formatBound(ranges_.above(selected_))));
    below_->setText(toQString(formatBound(ranges_.below(selected_))));
    showPendingColour(QColor::fromRgb(ranges_.look(selected_).rgb));
    (ranges_.look(selected_).whiteText ? whiteText_ : blackText_)->setChecked(true);
    delete_->setEnabled(ranges_.size() > 1);
    prune_->setEnabled(ranges_.size() > 1);
    const auto preset = std::ranges::find(presets(), ranges_, &Preset::ranges);
    preset_->setCurrentIndex(preset == presets().end() ? -1 : static_cast<int>(preset - presets().begin()));
    reason_->clear();
}

void RangeDialog::showPendingColour(QColor colour) {
    pendingColour_ = colour;
    QPixmap sample(64, 64);
    sample.fill(colour);
    colour_->setIcon(sample);
}

bool RangeDialog::attempt(const std::function<void()>& edit) {
    try {
        edit();
        return true;
    } catch (const Error& error) {
        reason_->setText(error.what());
        return false;
    }
}

double RangeDialog::boundIn(const QLineEdit* field, double unedited) const {
    if (field->text() == toQString(formatBound(unedited)))
        return unedited;
    // Bounds are under a thousand, so a comma can only be a decimal mark.
    bool isNumber = false;
    const double bound = field->text().remove('%').replace(',', '.').toDouble(&isNumber);
    const bool isPercentage = isNumber && bound >= 0 && bound <= 100;
    if (!isPercentage)
        throw Error(field->objectName() + " must be a number from 0 to 100.");
    return bound;
}

RangeLook RangeDialog::pendingLook() const {
    return {pendingColour_.rgb() & RGB_MASK, whiteText_->isChecked()};
}

void RangeDialog::change() {
    ranges_.setBounds(selected_, boundIn(below_, ranges_.below(selected_)), boundIn(above_, ranges_.above(selected_)));
    ranges_.setLook(selected_, pendingLook());
    select(selected_);
}

void RangeDialog::add() {
    const double below = boundIn(below_, ranges_.below(selected_)), above = boundIn(above_, ranges_.above(selected_));
    const bool belowEdited = below != ranges_.below(selected_);
    if (belowEdited == (above != ranges_.above(selected_)))
        throw Error("To add a range, edit exactly one of Above and Below: the range is split there.");
    // The new range is the part with the bounds as typed. Without a colour of its own it would not show.
    RangeLook look = pendingLook();
    if (look == ranges_.look(selected_))
        look.rgb = mixed(pendingColour_, belowEdited ? Qt::black : Qt::white, 0.2).rgb() & RGB_MASK;
    ranges_.split(selected_, belowEdited ? below : above);
    ranges_.setLook(selected_ + belowEdited, look);
    select(selected_ + belowEdited);
}

void RangeDialog::remove() {
    ranges_.remove(selected_);
    select(std::max<std::size_t>(selected_, 1) - 1);
}

void RangeDialog::accept() {
    if (attempt([this] { change(); }))
        QDialog::accept();
}

void RangeDialog::importScheme() {
    QFile file(QFileDialog::getOpenFileName(this, "Import Ranges", {}, kSchemeFilter));
    if (file.fileName().isEmpty())
        return;
    attempt([&] {
        if (!file.open(QIODevice::ReadOnly))
            throw Error(file.errorString());
        ranges_ = ColourRanges::fromJson(QTextStream(&file).read(kLargestScheme).toStdString());
        select(selected_);
    });
}

void RangeDialog::exportScheme() {
    if (!attempt([this] { change(); }))
        return;
    QSaveFile file(QFileDialog::getSaveFileName(this, "Export Ranges", "ranges.json", kSchemeFilter));
    if (file.fileName().isEmpty())
        return;
    if (!file.open(QIODevice::WriteOnly) || file.write(ranges_.toJson().c_str()) < 0 || !file.commit())
        reason_->setText(file.fileName() + " was not written: " + file.errorString());
}

} // namespace capview
