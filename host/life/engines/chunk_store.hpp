#pragma once

#include "life/engines/readback.hpp"
#include "life/engines/tree_kernel.hpp"
#include "life/window.hpp"

namespace lockstep::life {

/// The plane's cells on a device, laid out as kernels/life/tiles.cl describes, and the launches that work on them.
class ChunkStore {
public:
    ChunkStore(const Rule& rule, const Cells& cells, runtime::Device& device);

    /// The most generations a round.
    [[nodiscard]] std::int32_t depth() const { return tree_ ? tree_->depth : 32; }

    /// Makes room for the pattern to grow, before rounds are queued. Returns whether it has moved the tiles: the next
    /// round must then wake all.
    bool make_room();
    void queue_round(std::uint64_t generation, std::int32_t steps, bool wake_all);
    /// Waits for the queued rounds. Returns how many were run before the room ran out, if it did.
    std::size_t finish_rounds();

    /// Upper bounds on what is in use, as of the last finished round.
    [[nodiscard]] std::uint32_t chunks() const { return seen_.chunks; }
    [[nodiscard]] std::uint32_t awake_chunks() const { return std::max(seen_.listed[0], seen_.listed[1]); }

    [[nodiscard]] std::size_t count_groups() const;
    void queue_count(const Tallies& tallies, std::size_t row) const;
    void queue_window(const runtime::Buffer<std::uint32_t>& values, const Window& window) const;
    [[nodiscard]] Cells cells() const;

private:
    void build(const Rule& rule);
    [[nodiscard]] runtime::Kernel table_kernel(const std::string& name) const;
    void collect(std::uint64_t most_tiles, std::uint64_t most_chunks);
    [[nodiscard]] std::uint32_t entries() const { return static_cast<std::uint32_t>(table_.size()); }

    Rule rule_;
    runtime::Device& device_;
    unsigned planes_;
    std::size_t tile_words_;
    std::optional<runtime::Kernel> advance_, wake_;
    std::optional<TreeKernel> tree_;  ///< in place of `advance_`
    runtime::Extent group_;

    std::array<runtime::Buffer<std::uint64_t>, 2> pools_;
    runtime::Buffer<kernels::chunk> table_, spare_table_;  ///< at first the table is a plain list
    runtime::Buffer<std::uint32_t> lists_;
    runtime::Buffer<kernels::plane_status> status_;
    std::uint32_t most_tiles_ = 0, most_chunks_ = 0;  ///< 0 until the first round

    std::uint32_t side_ = 0;    ///< the pool with the cells, after the queued rounds
    std::uint32_t rounds_ = 0;  ///< since the tiles were last moved, with the queued ones
    kernels::plane_status seen_{}, seen_before_{};
};

}  // namespace lockstep::life
