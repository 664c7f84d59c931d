#pragma once

#include <cstdint>

namespace lockstep::life::census::kernels {

using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "../../../kernels/census/parameters.cl"

}  // namespace lockstep::life::census::kernels
