#pragma once

#include "array/job.hpp"

namespace lockstep::array {

/// `fill` gives a cell whose neighbourhood leaves the array a fixed value. The other borders pad the inputs, as
/// scipy.ndimage does.
enum class Border { fill, constant, wrap, nearest, reflect, mirror };

struct StencilRequest : FormulaRequest {
    static constexpr std::int64_t max_reach = 1'000'000;

    Border border = Border::fill;
    Number value;             ///< for `fill` and `constant`
    std::uint64_t steps = 1;  ///< each step replaces the first input by its result
};

/// Evaluates a formula such as (m[-1] + m[1]) / 2, whose indices are relative, for each cell of 1 to 3 axes.
runtime::Report stencil(const StencilRequest& request, const runtime::Execution& execution, Sink& sink);

/// The type and shape of a stencil's result, without computing it.
Layout layout_of(const StencilRequest& request);

runtime::Needs needs_of(const StencilRequest& request);

}  // namespace lockstep::array
