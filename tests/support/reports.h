#pragma once

#include "model/findings/findings.h"
#include "tests/support/program.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace capview::test {

inline QString findingsText(const Slice& slice) {
    QString text;
    for (const Finding& finding : findingsOf(slice))
        text += QString::fromStdString(finding.title + ": " + finding.sentence + "\n");
    return text;
}

inline QJsonObject reportOf(const QString& path, const QStringList& options) {
    return QJsonDocument::fromJson(runCapview(QStringList{"report", "--format", "json", path} + options).out).object();
}

} // namespace capview::test
