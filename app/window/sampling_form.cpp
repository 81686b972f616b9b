#include "app/window/sampling_form.h"

#include "app/window/form_parts.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QRegularExpressionValidator>

namespace capview {

SamplingForm::SamplingForm() : unwinding_(new QComboBox) {
    QFormLayout* form = makeIndentedForm(this);
    const auto addField = [&](const QString& name, const QString& placeholder) {
        QLineEdit* field = makeField(name, placeholder);
        form->addRow(name + ':', field);
        return field;
    };
    process_ = addField("Running process", "Its id, in place of a program");
    duration_ = addField("Duration", "Such as 10s; otherwise until it ends");
    frequency_ = addField("Frequency", "499 samples a second");
    event_ = addField("Event", "cpu-clock, or another that 'perf list' names");
    for (QLineEdit* field : {process_, frequency_})
        field->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,9}"), field));
    unwinding_->setAccessibleName("Find callers by");
    unwinding_->addItem("Unwind tables, for any program", "dwarf");
    unwinding_->addItem("Frame pointers, which is lighter", "fp");
    form->addRow("Find callers by:", unwinding_);
    connect(process_, &QLineEdit::textChanged, this, &SamplingForm::processChanged);
}

QString SamplingForm::process() const {
    return process_->text();
}

QStringList SamplingForm::options() const {
    QStringList words{"--sample", "--unwind=" + unwinding_->currentData().toString()};
    for (const auto& [option, field] : {std::pair("--pid=", process_),
                                        {"--duration=", duration_},
                                        {"--frequency=", frequency_},
                                        {"--event=", event_}})
        if (const QString value = field->text().trimmed(); !value.isEmpty())
            words += option + value;
    return words;
}

} // namespace capview
