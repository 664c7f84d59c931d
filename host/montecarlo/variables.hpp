#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::montecarlo {

inline constexpr std::uint32_t max_dimensions = 10'000;
inline constexpr std::uint32_t max_data_values = 1'000'000;

using Data = std::shared_ptr<std::vector<double>>;

struct Variable {
    // clang-format off
    enum class Kind {
        constant, interval, uniform, normal, lognormal, exponential, triangular, student_t, bernoulli,
        arcsine, trapezoid, curvilinear_trapezoid, gamma, bridge, resample, truncated_normal, beta, weibull, poisson,
        binomial,
    };
    // clang-format on

    std::string name;
    std::uint32_t length = 0;  ///< of a vector; 0 for a scalar
    Kind kind = Kind::constant;
    std::vector<double> arguments;  ///< all arguments, with the defaults filled in; a constant vector's elements
    Data data;                      ///< the numbers to resample from, sorted; or a table of quantile_table.hpp's
    bool used_by_another = false;
    bool varies = false;        ///< it changes from one case to the next
    bool shape_varies = false;  ///< so does an argument that its table is made from
    /// The text of each argument that depends on the constant to differentiate by, and empty text for the others. It
    /// has no entries if none does.
    std::vector<std::string> formulas;

    /// Whether this is a gamma variable that can be drawn as a sum of exponential ones, with a dimension for each.
    [[nodiscard]] bool is_erlang() const;

    void serialize(auto& archive) {
        archive(name, length, kind, arguments, data, used_by_another, varies, shape_varies, formulas);
    }
};

struct Correlation {
    std::size_t first = 0, second = 0;  ///< places in the list of variables
    double coefficient = 0;
    bool varies = false, is_differentiated = false;
};

/// A variable or a correlation as its user wrote it.
struct Declaration {
    std::string text;
    std::string place;  ///< "model.toml:12", or nothing
};

/// The x of `x[3]~normal(0,1)`.
std::string_view declared_name(std::string_view text);

struct VariableOptions {
    std::map<std::string, double> swept;  ///< the values that replace these constants'
    std::string differentiated;           ///< the one of those to differentiate by, if any
    /// The sorted numbers of FILE or FILE:COLUMN.
    std::function<Data(const Declaration&, std::string_view source)> read_column;
};

/// Reads `k=2.5`, `w=[1,2]`, `x=0..pi`, `z~normal(0,1)` and `z[12]~normal(0,1)`. A number may be a formula of the
/// constants before it.
std::vector<Variable> parse_variables(const std::vector<Declaration>& declarations,
                                      const VariableOptions& options = {});

/// Reads `a,b=0.6`. The number may be a formula of the constants, which are then marked as used.
Correlation parse_correlation(std::string_view text, std::vector<Variable>& variables);

}  // namespace lockstep::montecarlo
