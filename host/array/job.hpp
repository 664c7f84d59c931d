#pragma once
// What map and stencil share: the request, and running either the kernels or the reference, or both.

#include "array/input.hpp"
#include "array/sink.hpp"
#include "formula/formula.hpp"
#include "lockstep/error.hpp"
#include "runtime/job.hpp"

#include <functional>

namespace lockstep::array {

inline constexpr std::size_t max_inputs = 64;
/// A formula with more constants keeps them, as a table where its terms repeat.
inline constexpr std::size_t max_varying_numbers = 32;

struct FormulaRequest {
    std::string formula;
    Inputs inputs;
    std::optional<Type> dtype;                         ///< by default the formula's own
    Type real = Type::f64;                             ///< see formula::Options
    std::uint64_t max_piece = std::uint64_t{1} << 30;  ///< the most elements in a launch; changes no result
    /// Later requests may differ from this one in the formula's numbers, so the kernel takes those as arguments.
    bool numbers_vary = false;
};

/// Throws InputError if there are too many inputs, or two of one name.
void check_inputs(const Inputs& inputs);
/// The shape to which the inputs broadcast, each without its last `core_ranks` axes if those are given. Throws
/// InputError, with both shapes, if two do not fit together.
Shape common_shape(const Inputs& inputs, std::span<const std::size_t> core_ranks = {});
/// A formula's variable for each input.
std::vector<formula::Variable> variables_of(const Inputs& inputs);

/// What a job needs of a device, by whether its formulas have float64 values.
runtime::Needs needs_for(bool doubles);

/// A callback that gets an element of a result, with its number in C order.
using Visitor = std::function<void(std::uint64_t index, Value value)>;

/// How much of a job the reference computes: all of it, or a sample that takes a few seconds.
enum class Coverage { all, sample };

/// Calls `visit` with each number below `total`; for a sample, with as many as their `cost` allows, in runs that are
/// spread from the first to the last.
void for_each_covered(Coverage coverage, std::uint64_t total, std::uint64_t cost,
                      const std::function<void(std::uint64_t)>& visit, const runtime::Progress& progress);
/// How many elements of that cost a sample has.
std::uint64_t sample_size(std::uint64_t cost);

struct Job {
    Layout result;
    std::function<void(Coverage, const Visitor&, const runtime::Progress&)> reference;
    /// Computes the result on a device, and writes it to the sink. Time spent on files stays off the clock.
    std::function<void(runtime::Device&, Sink&, runtime::ComputeClock&, const runtime::Progress&)> kernels;
    const formula::Formula& formula;
};

/// The error for a formula's loop that the device's driver ended early.
InputError loop_cut_short(const runtime::Device& device);

runtime::Report execute(const Job& job, const runtime::Execution& execution, Sink& sink);

/// Runs a job whose formula is another's guard, and throws InputError at the first element where the guard is true.
void check_guard(const Job& job, const runtime::Execution& execution);

}  // namespace lockstep::array
