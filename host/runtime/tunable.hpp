#pragma once

#include <map>
#include <string>
#include <vector>

namespace lockstep::runtime {

/// Each workload has a kernel for each shape: explicit vectors for a CPU, scalar lanes for a GPU.
enum class Shape { cpu, gpu };

inline std::string to_string(Shape shape) {
    return shape == Shape::cpu ? "cpu" : "gpu";
}

/// A launch parameter that changes a kernel's speed and never its result.
struct Tunable {
    std::string name;
    unsigned default_value = 0;
    std::vector<unsigned> choices;
};

/// The chosen value of each tunable, by name.
using Tuning = std::map<std::string, unsigned>;

}  // namespace lockstep::runtime
