#pragma once

#include <string>

namespace lockstep::runtime {

/// What a job asks of its device.
struct Needs {
    enum class Doubles {
        unused,
        exact,    ///< emulated ones will do
        drivers,  ///< for a user's own OpenCL C
    };

    Doubles doubles = Doubles::unused;
    std::string without_doubles;  ///< how to ask for the job in floats: "--precision single"
};

}  // namespace lockstep::runtime
