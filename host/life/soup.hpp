#pragma once

#include "life/pattern.hpp"
#include "runtime/buffer.hpp"
#include "runtime/job.hpp"

#include <functional>

namespace lockstep::life {

/// A rectangle of random cells. Cell i, counted row by row, is alive when word i mod 4 of Philox block i / 4 is below
/// density * 2^32.
struct Soup {
    std::int64_t width = 0, height = 0;
    double density = 0.5;
    std::uint64_t seed = 0;

    /// A torus of the soup's size, unless `overrides` says otherwise. Throws InputError if the soup cannot be made.
    [[nodiscard]] Automaton automaton(const Overrides& overrides) const;

    [[nodiscard]] Box box(const Grid& grid) const;

    /// The serial definition of cell `index`.
    [[nodiscard]] bool alive(std::uint64_t index) const;
};

/// A callback that gets the cells of a box, whose rows follow each other without gaps from bit `first_bit` on. The next
/// band takes their place after the work that this call queues.
using SoupBand = std::function<void(const runtime::Buffer<std::uint64_t>& bits, std::uint32_t first_bit, const Box&)>;

/// Makes the soup's cells in the rows of `wanted`, some 2 MiB at a time.
void for_each_soup_band(const Soup& soup, const Grid& grid, const Box& wanted, runtime::Device& device,
                        const runtime::Progress& progress, const SoupBand& see);

Cells soup_cells(const Soup& soup, const Automaton& automaton, const runtime::Execution& execution);

Pattern make_soup(const Soup& soup, const Overrides& overrides, const runtime::Execution& execution);

/// Compares a made soup with its definition, on at most a few million cells. Describes a difference, if there is one.
std::string check_soup(const Soup& soup, const Pattern& made);

}  // namespace lockstep::life
