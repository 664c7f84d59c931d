#pragma once
// HashLife for questions about a pattern's whole history. It collects no garbage and looks at no clock, so whether a
// question fits its memory is the same on every machine.

#include "life/hashlife/hashlife.hpp"

#include <map>

namespace lockstep::life::hashlife {

/// A number for the cells of every 2^k-th generation of a two-state pattern without B0: their population, or a digest.
/// Just as a node has one result, it has one series for the generations that lead to that, so a regular pattern gives a
/// million populations at once. Nothing is computed twice, so memory bounds time: all calls throw OutOfNodes when the
/// store is full, or the series take half as much.
class Timeline {
public:
    /// The first and the last column of a row that a digest covers.
    using Columns = std::pair<std::int64_t, std::int64_t>;
    /// The cells that a digest covers, row by row from `top`. They lie within 8192 cells of the origin.
    struct Region {
        std::int64_t top = 0;
        std::vector<Columns> rows;
    };

    /// Generations are computed when they are asked for, 2^`batch_log` at a time. Timelines may share `life`, which
    /// must outlive them, as must `progress` and `region`. With a region the numbers are digests of its cells, and
    /// `batch_log` is at most 12.
    Timeline(HashLife& life, int stride_log, int batch_log, const runtime::Progress& progress,
             const Region* region = nullptr);

    /// Makes these cells generation 0, and keeps what is known of other patterns.
    void start(const Cells& cells);
    /// The number of a generation that is a multiple of 2^`stride_log`.
    std::uint64_t at(std::uint64_t generation);
    /// The cells of any generation, unless there are more than `most`.
    std::optional<Cells> cells(std::uint64_t generation, std::uint64_t most);

private:
    using Frames = BitmapStepper::Frames;

    Root root_of_batch(std::uint64_t batch);
    [[nodiscard]] std::size_t length_at(int level) const;
    [[nodiscard]] unsigned halves_at(int level) const;
    [[nodiscard]] std::uint64_t weight_of(int level, unsigned quarter) const;
    [[nodiscard]] std::uint64_t number_of(const Bitmap& cells) const;
    [[nodiscard]] Frames frames_of(Id id) const;
    Quarters parts_of(Id id, int level, unsigned half);
    std::uint32_t series_of(Id id, int level);
    void add_digests(Id id, int level, Point corner, std::uint64_t weight, std::uint64_t* digests);

    HashLife& life_;
    int stride_log_, batch_log_;
    const runtime::Progress& progress_;
    const Region* region_;

    std::vector<Root> roots_;  ///< at the start of each batch
    std::map<std::uint64_t, std::vector<std::uint64_t>> batches_;
    std::vector<std::uint64_t> series_;  ///< of all nodes, after that of empty space
    std::vector<std::uint32_t> starts_;  ///< by id, a node's place in `series_`; 0 if it has none yet
    unsigned nodes_seen_ = 0;
};

}  // namespace lockstep::life::hashlife
