#pragma once

#include <QFormLayout>
#include <QLineEdit>
#include <QStyle>

namespace capview {

inline QLineEdit* makeField(const QString& name, const QString& placeholder) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(placeholder);
    return field;
}

/// For the fields that belong to the radio button above them.
inline QFormLayout* makeIndentedForm(QWidget* parent) {
    auto* form = new QFormLayout(parent);
    form->setContentsMargins(parent->style()->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth) * 3 / 2, 0, 0, 0);
    return form;
}

} // namespace capview
