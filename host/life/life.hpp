#pragma once

#include "life/cycle_finder.hpp"
#include "life/universe.hpp"

#include <functional>

namespace lockstep::life {

/// A callback that gets the universe at the first generation, every `every` generations, and at the last.
struct Observer {
    std::uint64_t every = 1;
    std::function<void(Universe&)> see;
};

/// Callbacks that get the population every `every` generations. The device counts many generations before the host
/// waits for it.
struct PopulationObservers {
    using See = std::function<void(std::uint64_t generation, const Population& population)>;

    std::uint64_t every = 1;
    std::vector<See> all;
};

/// A callback that gets the pattern at intervals, and when the run ends or is cancelled. With the pattern come the
/// `earlier` fingerprints that a request needs to go on from there.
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
    Fingerprints earlier;  ///< for `until_stable`: fingerprints of the generations before the start
};

struct Result {
    Universe universe;  ///< at the last generation; it holds the execution's devices
    std::optional<Cycle> cycle;
    std::optional<runtime::Verification> verification;

    /// The report's time includes what has been read from the universe since the run.
    [[nodiscard]] runtime::Report report() const { return {universe.clock().seconds(), verification}; }
};

Result run(Start start, const Request& request, const runtime::Execution& execution);

}  // namespace lockstep::life
