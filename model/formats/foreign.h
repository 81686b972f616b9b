#pragma once

#include <QString>

#include <string_view>

/// Well-known profiles that CapView does not read. For one of them, these throw an `Error` that says what to do.
namespace capview {

void refuseForeignFile(std::string_view head);
void refuseForeignFolder(const QString& path);

} // namespace capview
