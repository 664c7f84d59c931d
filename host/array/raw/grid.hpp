#pragma once
// How a launch that a user asks for is cut into groups.

#include "io/value.hpp"
#include "runtime/raw_program.hpp"

namespace lockstep::array::raw {

/// A size on one to three axes.
struct Sides {
    runtime::RawGrid::Sides sizes{1, 1, 1};
    std::size_t axes = 1;

    /// Throws InputError for a side of 0, or for more work-items than can be counted.
    static Sides of(std::span<const std::uint64_t> given);
    /// Reads N, NxM or NxMxL.
    static Sides parse(const io::Value& value);

    [[nodiscard]] std::uint64_t count() const { return sizes[0] * sizes[1] * sizes[2]; }
    /// "1,024" or "16x16".
    [[nodiscard]] std::string text() const;
};

struct Grid {
    /// Rounds `global` up to whole groups.
    Grid(Sides global, Sides wanted_group);

    /// The work-items that only fill up groups.
    [[nodiscard]] std::uint64_t idle() const { return items.count() - asked.count(); }
    /// "3 groups of 4: 12 work-items, of which 2 idle".
    [[nodiscard]] std::string text() const;

    Sides asked, group, groups, items;
};

/// The group for a user who names none: the one that the kernel requires, or else one of up to 256 work-items that
/// divides `global`, so that none is idle.
Sides default_group(const Sides& global, const runtime::RawKernel::Limits& limits);

}  // namespace lockstep::array::raw
