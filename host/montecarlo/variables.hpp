#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::montecarlo {

inline constexpr std::uint32_t max_dimensions = 1000;

struct Variable {
    enum class Kind { constant, interval, uniform, normal, lognormal, exponential, triangular, student_t, bernoulli };

    std::string name;
    std::uint32_t length = 0;  ///< of a vector; 0 for a scalar
    Kind kind = Kind::constant;
    std::vector<double> arguments;  ///< all of them, with the defaults filled in
    bool used_by_another = false;
};

struct Correlation {
    std::size_t first = 0, second = 0;  ///< places in the list of variables
    double coefficient = 0;
};

/// Reads `k=2.5`, `x=0..pi`, `z~normal(0,1)` and `z[12]~normal(0,1)`. A number may be a formula of the constants
/// before it.
std::vector<Variable> parse_variables(const std::vector<std::string>& texts);

/// Reads `a,b=0.6`.
Correlation parse_correlation(std::string_view text, const std::vector<Variable>& variables);

}  // namespace lockstep::montecarlo
