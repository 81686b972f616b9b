#pragma once

#include <QString>

#include <stdexcept>

namespace capview {

/// A failure whose message is written for the user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    explicit Error(const QString& message) : std::runtime_error(message.toStdString()) {}
};

/// Unwinds work that the user no longer wants.
class Cancelled : public std::exception {};

} // namespace capview
