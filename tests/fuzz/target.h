#pragma once

#include <QByteArray>

namespace capview::test {

/// Reads any bytes as CAP.INI and as a profile, then makes every report and export of it. Starts no other program.
/// Returns whether they were a profile. Throws a `std::logic_error` if a result is not well formed.
bool exercise(const QByteArray& bytes);

} // namespace capview::test
