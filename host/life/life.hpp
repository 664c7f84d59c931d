#pragma once

#include "life/cycle_finder.hpp"
#include "life/universe.hpp"

#include <functional>

namespace lockstep::life {

/// Is shown the first generation, each `every`th after it, and the last.
struct Observer {
    std::uint64_t every = 1;
    std::function<void(Universe&)> see;
};

/// Are told the population of such generations. The device counts many of them before it is waited for.
struct PopulationObservers {
    using See = std::function<void(std::uint64_t generation, Population population)>;

    std::uint64_t every = 1;
    std::vector<See> all;
};

/// Is shown the pattern at intervals, and when the run ends or is cancelled. With it come the `earlier` fingerprints
/// that a request needs to go on from there.
struct Checkpoints {
    double every_seconds = 60;
    std::function<void(const Snapshot&, std::span<const std::uint64_t> earlier)> save;
};

struct Request {
    static constexpr std::uint64_t max_generations = std::uint64_t{1} << 61;

    std::uint64_t generations = 0;
    bool until_stable = false;  ///< stop early at the first generation that repeats an earlier one
    std::vector<Observer> observers;
    Checkpoints checkpoints;
    PopulationObservers populations;
    Fingerprints earlier;  ///< for `until_stable`: of the generations that led to the start
};

struct Result {
    Universe universe;  ///< at the last generation; it holds the execution's devices
    std::optional<Cycle> cycle;
    std::optional<runtime::Verification> verification;

    /// Its time includes what has been read from the universe since the run.
    [[nodiscard]] runtime::Report report() const { return {universe.clock().seconds(), verification}; }
};

Result run(Start start, const Request& request, const runtime::Execution& execution);

}  // namespace lockstep::life
