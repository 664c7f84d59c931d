#pragma once

#include "life/analysis/catalogue.hpp"
#include "life/analysis/growth.hpp"
#include "runtime/job.hpp"

namespace lockstep::life::analysis {

/// The limits at which a pattern is given up.
struct Bounds {
    static constexpr std::uint64_t max_period = 4096;
    /// The most tiles of 32 x 32 cells that the pattern may ever have come near.
    static constexpr std::size_t max_tiles = std::size_t{1} << 20;

    std::uint64_t generations = 100'000;
    std::uint64_t population = 300'000;
    std::uint64_t work = UINT64_MAX;  ///< as `SerialPlane` counts it
};

/// Clusters that are periodic, and will never meet.
struct Ash {
    std::uint64_t generation = 0;  ///< of the clusters' first phases, which may be well after they formed
    std::vector<Catalogue::Cluster> clusters;

    /// The first generation from which the pattern's population is periodic. Asks only for earlier ones than the ash's.
    [[nodiscard]] std::uint64_t lifespan(const PopulationAt& population) const;
};

/// Runs a pattern in ever longer stretches. It has settled if the envelope of a stretch falls into clusters that each
/// come back on their own, and if no ship among them is on course for another cluster.
class Settling {
public:
    Settling(Catalogue& catalogue, const CellList& cells, const Bounds& bounds);

    /// Runs one more stretch, unless the pattern has settled or passed a bound. Returns whether more stretches are
    /// needed.
    bool advance(const runtime::Progress& progress);

    [[nodiscard]] const std::optional<Ash>& ash() const { return ash_; }
    [[nodiscard]] const SerialPlane& plane() const { return plane_; }
    /// The population of every generation so far.
    [[nodiscard]] const std::vector<std::uint32_t>& populations() const { return populations_; }
    /// By how much the population grows in a period, if its changes have been periodic of late.
    [[nodiscard]] std::optional<std::int64_t> growth() const { return growth_; }

private:
    std::optional<Ash> ash_of(const CellList& cells, std::uint64_t generation);

    Catalogue& catalogue_;
    Bounds bounds_;
    SerialPlane plane_;
    std::vector<std::uint32_t> populations_;
    std::optional<std::int64_t> growth_;
    std::optional<Ash> ash_;
};

}  // namespace lockstep::life::analysis
