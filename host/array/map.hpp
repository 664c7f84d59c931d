#pragma once

#include "array/job.hpp"

namespace lockstep::array {

struct Reduction {
    enum class Kind { reduce, scan };

    Kind kind = Kind::reduce;
    std::string operation;             ///< a name such as sum or argmin, or an associative formula in a and b
    std::optional<std::int64_t> axis;  ///< from the end if negative; by default all elements, in C order
    bool must_be_associative = true;   ///< false lets any operator show the order in which elements are joined
};

struct MapRequest : FormulaRequest {
    std::optional<Reduction> reduction;
    std::string then;        ///< see formula::Options
    std::uint64_t bins = 0;  ///< if not 0, the values are bins' numbers or -1, and the result counts each
};

/// Evaluates a formula for each element of the broadcast inputs, and reduces or scans the values if asked to.
runtime::Report map(const MapRequest& request, const runtime::Execution& execution, Sink& sink);

/// The type and shape of that result, without computing it.
Layout layout_of(const MapRequest& request);

runtime::Needs needs_of(const MapRequest& request);

}  // namespace lockstep::array
