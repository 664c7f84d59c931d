#pragma once
// Formulas as OpenCL C. Only the tree is translated: the user's text reaches a kernel only in a listing.
//
//     const std::string source = library_source(f.uses(Type::f64)) + function_source(f, "integrand") + include_line;
//     device.kernel({"my/formula", source}, "run", {{"LANES", lanes}, {"HAS_DOUBLE", doubles}});

#include "formula/formula.hpp"

#include <functional>
#include <map>
#include <set>

namespace lockstep::formula {

/// The functions that formulas call, such as exp_f32 and log_f64, for vectors of LANES values. The functions on floats
/// are always there.
std::string library_source(bool with_doubles);

/// The formula as a function called `name`. Each parameter is a vector of the type that holds it.
std::string function_source(const Formula& formula, std::string_view name);

/// How a function gets a parameter's value, or that of its element `i`.
struct Read {
    std::string pattern;                    ///< an expression, with {} where the coordinates go: "draw(at, {})"
    std::vector<std::int32_t> coordinates;  ///< parameters of one pattern can share a loop
    /// For a stored vector: an expression for `gather`, with a {} for the coordinates, the length and the indices.
    std::string lookup;
};

/// The same function, INLINE, for a caller that declares its `parameters` and says how to `read` the formula's.
/// No vector is stored: each reduction is a loop that computes the elements it needs.
std::string function_source(const Formula& formula, std::string_view name, std::string_view parameters,
                            const std::function<Read(const Parameter&)>& read);

/// An expression for a node that is a constant or works on each element alone. `x` has the names of its operands.
std::string opencl_expression(const Formula& formula, const Node& node, std::vector<std::string> x);

/// Writes the same expressions, but calls a costly function that a long formula repeats, which builds sooner.
class Calls {
public:
    /// `name` starts the names of the functions. `needed` marks the nodes that will be written.
    Calls(const Formula& formula, std::string_view name, const std::vector<bool>& needed);

    std::string expression(const Node& node, const std::vector<std::string>& x);
    /// The functions that the expressions so far have called.
    [[nodiscard]] const std::string& definitions() const { return definitions_; }

private:
    [[nodiscard]] std::string name_for(const Node& node) const;
    [[nodiscard]] std::string in_line(const Node& node, const std::vector<std::string>& x) const;

    const Formula& formula_;
    std::string name_, definitions_;
    std::map<std::string, std::size_t> uses_;  ///< of the costly operations, if they are too many to inline
    std::set<std::string> defined_;
};

/// OpenCL C's operator for an operation; empty if it has none.
std::string_view opencl_operator(Operation operation);

/// OpenCL C's name for the type that holds `type`.
std::string_view opencl_type(Type type);

/// A scalar expression for a value, exact and free of the locale.
std::string opencl_literal(const Number& number);

}  // namespace lockstep::formula
