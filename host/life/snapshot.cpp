#include "life/snapshot.hpp"

#include "life/quadtree.hpp"

namespace lockstep::life {

Snapshot::Snapshot(const Pattern& pattern) : Snapshot(pattern, pattern.tree) {
    if (!cells) cells = std::make_shared<WholeCells>(pattern.cells);
}

}  // namespace lockstep::life
