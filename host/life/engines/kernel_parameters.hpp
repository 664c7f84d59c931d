#pragma once

#include <cstdint>

namespace lockstep::life::kernels {

using uint = std::uint32_t;
using ulong = std::uint64_t;
using slong = std::int64_t;

#include "../../../kernels/life/parameters.cl"

}  // namespace lockstep::life::kernels
