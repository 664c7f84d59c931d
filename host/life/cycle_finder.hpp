#pragma once

#include "life/pattern.hpp"

namespace lockstep::life {

/// How a pattern repeats.
struct Cycle {
    std::uint64_t first_generation = 0;  ///< the first generation that comes again
    std::uint64_t period = 0;
    Point displacement;  ///< in one period
};

/// Hashes of consecutive generations. Checkpoints store them, so how they are computed is part of that format.
using Fingerprints = std::vector<std::uint64_t>;

/// Remembers a fingerprint of each generation that it is shown. Along an infinite side, a moved pattern is the same
/// one.
class CycleFinder {
public:
    /// `earlier` has the fingerprints of the generations just before the first that `note` will get.
    CycleFinder(Automaton automaton, Fingerprints earlier);

    /// Takes each generation in turn. Gives a period if an earlier generation had the same fingerprint, which the
    /// caller must confirm.
    std::optional<std::uint64_t> note(const Cells& cells, std::uint64_t generation);

    /// The bounding box's corner along each infinite side, and 0 along the others.
    [[nodiscard]] Point corner_of(const Cells& cells) const;

    [[nodiscard]] const Fingerprints& fingerprints() const { return fingerprints_; }

private:
    Automaton automaton_;
    Fingerprints fingerprints_;
    std::unordered_map<std::uint64_t, std::size_t> first_index_;  ///< where each fingerprint first occurs
};

}  // namespace lockstep::life
