#pragma once

#include "life/engines/slab_stepper.hpp"
#include "runtime/scheduler/worker.hpp"

namespace lockstep::life {

/// The rows of a grid that one worker of a pool holds, and who holds the rows beside them.
struct Strip {
    std::int64_t first_row = 0, rows = 0;
    std::optional<std::size_t> above, below;  ///< the neighbouring workers; none at a dead edge
    std::int32_t depth = 0;                   ///< generations between exchanges, and so the rows of a halo
};

/// Trades a strip's outer rows for its neighbours'. On the way they have no padding, which differs between devices.
class Halos {
public:
    /// `progress` ends a wait for a neighbour that has failed. It must outlive the halos, and may be changed between
    /// calls.
    Halos(const Strip& strip, runtime::Worker& worker, const runtime::Progress& progress)
        : strip_(strip), worker_(worker), progress_(progress) {}

    [[nodiscard]] const Strip& strip() const { return strip_; }

    /// 32-bit words in a plane of a row: on the device, and those of them that matter.
    struct Layout {
        std::size_t planes, pitch, used;
    };

    /// Sending and receiving take the strip's first and last slab, and wait for the work queued before them.
    void send(const Slab& top, const Slab& bottom, const Layout& layout) const;
    void receive(Slab& top, Slab& bottom, const Layout& layout) const;

private:
    Strip strip_;
    runtime::Worker& worker_;
    const runtime::Progress& progress_;
};

/// The engine for one strip of a grid with dead edges, or of a plain torus. Its `advance` runs all the generations that
/// it is given, in step with its neighbours. `halos` outlive it, and are null for the whole of any finite grid.
class StripEngine : public Engine {
public:
    /// The cells in the rows of `box`.
    [[nodiscard]] virtual Cells cells_in(const Box& box) const = 0;
    /// Makes the soup's part of an empty strip, on the device.
    virtual void fill(const Soup& soup, const runtime::Progress& progress) = 0;
};

std::unique_ptr<StripEngine> make_strip_engine(const Rule& rule, const Arena& arena, const Cells& cells,
                                               runtime::Device& device, const Halos* halos);

}  // namespace lockstep::life
