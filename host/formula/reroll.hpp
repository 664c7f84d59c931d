#pragma once
// Loop rerolling. A driver's build time grows faster than a function's length, so a long chain of like terms, such as
// w0*m[-7,-7] + w1*m[-7,-6] + ..., is written as a loop over a table of what differs between them. The operations
// and their order stay the same, and so do the bits.

#include "formula/opencl.hpp"

#include <map>

namespace lockstep::formula {

/// Each copy of a costly operation adds a tenth or so to a trivial build's time. Beyond this many, chains
/// are rerolled, and what still recurs is built once and called.
inline constexpr std::size_t max_inlined = 12;

/// One step of a chain: `so far = so far OP term`.
struct Link {
    /// The nodes that only this link needs, and those that are cheap to repeat, in order of evaluation. The last is OP.
    std::vector<std::uint32_t> nodes;
    /// The nodes that the link takes from outside the chain.
    std::vector<std::uint32_t> shared;
    /// The bits of the link's constants and its parameters' coordinates, in the order of `nodes`. A 64-bit constant is
    /// two words.
    std::vector<std::uint32_t> words;
    /// Links of one form differ only in their words.
    std::uint32_t form = 0;
};

using Chain = std::vector<Link>;

struct Rerolled {
    std::map<std::uint32_t, Chain> chains;  ///< by the node that is their result
    std::vector<bool> needed;               ///< for each node, whether its value is needed outside the chains
};

/// Finds a formula's chains. It finds none in a formula that is short enough to build quickly as it is, nor in one that
/// has loops, gathers or effects. `reads` has a Read for each parameter.
Rerolled reroll(const Formula& formula, const std::vector<Read>& reads);

}  // namespace lockstep::formula
