#pragma once
// A rows request with its sizes and types worked out.

#include "array/rows.hpp"
#include "runtime/device.hpp"

namespace lockstep::array {

struct RowsPlan {
    Shape outer;                          ///< the axes that broadcast
    std::vector<Layout> inputs, outputs;  ///< the layouts of one row
    Shape sizes;                          ///< one for each of the signature's names
};

/// The kernel of array/rows.cl around the user's function. Throws InputError if the source does not build.
runtime::Kernel build_rows(const RowsRequest& request, const RowsPlan& plan, runtime::Device& device);

}  // namespace lockstep::array
