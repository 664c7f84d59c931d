#pragma once

#include <cstdint>

namespace lockstep::life::census::kernels {

using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "../../../kernels/census/parameters.cl"

static_assert(sizeof(census_slot) % 64 == 0);

}  // namespace lockstep::life::census::kernels
