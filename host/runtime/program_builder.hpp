#pragma once

#include "runtime/binary_cache.hpp"
#include "runtime/device_info.hpp"
#include "runtime/opencl.hpp"

namespace lockstep::runtime {

/// The options with which Lockstep's own kernels are built.
const char* options_for(const DeviceInfo& info);

/// Builds a source without the cache. Throws BuildError if the compiler rejects it. Call it within `Queue::checked`.
cl::Program from_source(Queue& queue, std::string_view path, const std::string& source, const char* options);

/// The cache's key: all that a program's binary depends on, and so all that its results do.
std::string build_key(const DeviceInfo& info, std::string_view source);

/// Builds an assembled source, or loads what an earlier run built from it. `path` names it in errors.
cl::Program build_program(Queue& queue, const DeviceInfo& info, const BinaryCache& cache, std::string_view path,
                          const std::string& source);

}  // namespace lockstep::runtime
