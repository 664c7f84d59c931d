#include "life/memory.hpp"

#include "io/host_memory.hpp"
#include "life/engines/engine.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"

#include <cmath>

namespace lockstep::life {
namespace {

constexpr std::uint64_t tile_cells = Cells::tile_side * Cells::tile_side;
/// The reference on an infinite grid lists each cell, and has a hash table of their neighbourhoods.
constexpr std::uint64_t listed_cell_bytes = 100;

/// The tiles that a soup is expected to occupy.
std::uint64_t tiles_of(const Soup& soup) {
    const std::int64_t all =
        runtime::divide_up(soup.width, Cells::tile_side) * runtime::divide_up(soup.height, Cells::tile_side);
    return static_cast<std::uint64_t>(static_cast<double>(all) * (1 - std::pow(1 - soup.density, tile_cells)));
}

/// The bytes in which an engine holds the cells at the start. On a device they are compared with what it has.
std::uint64_t require_engine(const Pattern& pattern, const Soup* soup, std::uint64_t tiles, std::uint64_t pools,
                             runtime::Target target) {
    const Grid& grid = pattern.automaton.grid;
    if (target.is_reference()) {
        if (grid.is_finite()) return 2 * grid.width * grid.height;
        if (soup == nullptr) return listed_cell_bytes * pattern.cells.population();
        return listed_cell_bytes *
               static_cast<std::uint64_t>(soup->density * static_cast<double>(soup->width * soup->height));
    }
    const std::uint64_t planes = Cells(pattern.automaton.rule.states).planes();
    if (grid.is_plane()) {
        const std::uint64_t bytes = tiles * planes * tile_cells / 8;
        target.device().require_memory(pools * bytes, bytes);
        return pools * bytes;
    }
    // Without a soup to make first, the engine's own check comes soon enough.
    if (soup == nullptr) return planes * grid.width * grid.height / 8;
    Grid filled = grid;
    if (filled.width == 0) filled.width = soup->width;
    if (filled.height == 0) filled.height = soup->height;
    return require_grid_memory(pattern.automaton.rule, Arena::of(filled), filled.height, target.device());
}

}  // namespace

void require_memory(const Start& start, std::uint64_t generations, const runtime::Execution& execution) {
    const runtime::Target target = execution.target;
    if (target.has_pool()) return;  // each worker checks its own strip
    // HashLife has its own cap, and a run whose device is deferred starts with HashLife.
    const bool is_deferred = !target.is_reference() && !target.is_open();
    if (is_deferred || (start.algorithm.kind == Algorithm::Kind::hashlife && !start.soup)) return;
    const Pattern& pattern = start.pattern;
    const Soup* const soup = start.soup ? &*start.soup : nullptr;
    const std::uint64_t tiles = soup != nullptr ? tiles_of(*soup) : pattern.cells.tiles().size();
    // On the plane, a round reads one pool of tiles and writes another.
    const std::uint64_t pools = generations > 0 ? 2 : 1;
    const std::uint64_t engine = require_engine(pattern, soup, tiles, pools, target);
    const std::uint64_t copies = execution.compares() ? 4 : 1;  // the verifier keeps three generations more
    io::require_host_memory((target.shares_host_memory() ? engine : 0) +
                                copies * tiles * Cells(pattern.automaton.rule.states).tile_bytes(),
                            execution.compares() ? "verifying this run" : "this run",
                            execution.compares() ? "use a smaller grid, or do not verify" : "use a smaller grid");
}

}  // namespace lockstep::life
