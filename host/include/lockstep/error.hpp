#pragma once

#include <stdexcept>

namespace lockstep {

/// The base of everything the library throws. The message gives the cause and the way out.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The request, or a file that it names, is wrong.
class InputError : public Error {
public:
    using Error::Error;
};

/// The device, its driver or the operating system failed.
class SystemError : public Error {
public:
    using Error::Error;
};

/// A job was verified, and the device's result differs from the serial reference's.
class VerificationError : public Error {
public:
    using Error::Error;
};

/// The progress callback asked for the job to stop.
class Cancelled : public Error {
public:
    Cancelled() : Error("interrupted") {}
};

}  // namespace lockstep
