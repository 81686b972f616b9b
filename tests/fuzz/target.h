#pragma once

#include <QByteArray>

#include <cstdint>

namespace capview::test {

/// Which reports and exports to make. They take far longer than reading, so the fuzzer makes one, chosen by the size.
enum class Uses : std::uint8_t { All, One };

/// Reads any bytes as CAP.INI, as code to patch and as a profile, which it then uses. Starts no other program.
/// Returns whether they were a profile. Throws a `std::logic_error` if a result is not well formed.
bool exercise(const QByteArray& bytes, Uses wanted = Uses::All);

} // namespace capview::test
