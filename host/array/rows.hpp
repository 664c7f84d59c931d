#pragma once

#include "array/job.hpp"
#include "array/signature.hpp"

#include <map>

namespace lockstep::array {

struct RowsRequest {
    static constexpr std::size_t max_source_bytes = std::size_t{1} << 20;

    std::string path;    ///< what build errors call the source
    std::string source;  ///< OpenCL C that defines `row`
    Signature signature;
    Inputs inputs;
    std::vector<Type> dtypes;                    ///< one for all outputs or one for each; by default the first input's
    std::map<std::string, std::uint64_t> sizes;  ///< the sizes, by name, that only outputs have
};

/// Calls the source's `row` on the last axes of the inputs, for each place on the other axes, which broadcast.
/// There is a sink for each output.
runtime::Report rows(const RowsRequest& request, runtime::Device& device, const runtime::Progress& progress,
                     std::span<Sink* const> sinks);

/// What the request needs of a device, judged by the types of its arrays alone.
runtime::Needs needs_of(const RowsRequest& request);

}  // namespace lockstep::array
