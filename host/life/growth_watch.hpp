#pragma once

#include "io/error.hpp"
#include "life/universe.hpp"

namespace lockstep::life {

/// Tells early that a pattern on the plane will outgrow the memory. An exploding rule would take hours to get there,
/// since the time grows with the cube of the generations.
class GrowthWatch {
public:
    /// Watches a run from the universe's present generation.
    GrowthWatch(const Universe& universe, std::uint64_t generations, runtime::Target target);

    /// Says why the run should stop, if it should. Call it as the run goes on.
    std::optional<SystemError> objection(Universe& universe);

private:
    struct Sample {
        double generations = 0, tiles = 0;
    };

    std::uint64_t first_, generations_, memory_;
    std::vector<Sample> samples_;
};

}  // namespace lockstep::life
