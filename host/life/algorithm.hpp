#pragma once

#include "lockstep/error.hpp"

#include <cstdint>
#include <optional>

namespace lockstep::life {

/// How cells are evolved. The choice never changes a result.
struct Algorithm {
    enum class Kind {
        automatic,  ///< whichever of the others is faster at the time
        cells,      ///< every cell that may change, on the device
        hashlife,   ///< on the host
    };
    static constexpr std::uint64_t min_memory = std::uint64_t{16} << 20;

    Kind kind = Kind::cells;
    std::optional<std::uint64_t> memory;  ///< the most bytes for HashLife's nodes; by default a quarter of the host's
};

/// HashLife's memory is full. The pattern is as it was before the step.
class OutOfNodes : public SystemError {
public:
    using SystemError::SystemError;
};

}  // namespace lockstep::life
