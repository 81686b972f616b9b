#pragma once

#include "tests/support/profiles.h"
#include "tests/support/program.h"
#include "tests/support/stacks.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace capview::test {

inline const QByteArray kMain =
    "0 shop:main 1 100 10\n1 shop:_Z3geti 4 60 20\n2 libc:copy 400 40 40\n1 shop:_Z3getl 1 30 30";
inline const QByteArray kWorker = "0 shop:work 1 100 95\n1 libc:copy 50 5 5";

inline QJsonObject json(const QStringList& arguments, const QByteArray& input = {}) {
    return QJsonDocument::fromJson(runCapview(arguments + QStringList{"--format", "json"}, input).out).object();
}

/// Some members of each row: `main 10, work 95`. `old.self` reaches into a member.
inline QString rows(const QJsonValue& array, const QStringList& keys) {
    QStringList all;
    for (const QJsonValue row : array.toArray()) {
        QStringList cells;
        for (const QString& key : keys) {
            QJsonValue value = row;
            for (const QString& step : key.split('.'))
                value = value.isNull() ? value : std::as_const(value)[step];
            cells += value.isNull() ? "null" : value.toVariant().toString();
        }
        all += cells.join(' ');
    }
    return all.join(", ");
}

/// Two runs of one program.
class ShopRuns {
protected:
    const QString old_ = writeFile("old.cap", capDump({kMain, kWorker}));
    const QString new_ =
        writeFile("new.cap",
                  capDump({"0 shop2:main 1 120 10\n1 shop2:_Z3geti 4 85 45\n2 libc:copy 400 40 40\n1 shop2:put 1 25 25",
                           kWorker}));
};

} // namespace capview::test
