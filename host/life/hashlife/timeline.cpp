#include "life/hashlife/timeline.hpp"

#include <algorithm>

namespace lockstep::life::hashlife {
namespace {

/// The level whose quarters are bitmaps.
constexpr int leaf_level = Bitmap::level + 1;
/// Every root is cut or padded to this level for a digest, so that a cell's weight depends only on its place.
constexpr int digest_level = 15;

/// The finaliser of Steele, Lea and Flood's SplitMix (OOPSLA 2014). It keeps 0.
std::uint64_t scrambled(std::uint64_t word) {
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    return word ^ word >> 31;
}

Timeline::Columns columns_in(const Timeline::Region& region, std::int64_t y) {
    const std::int64_t row = y - region.top;
    return row >= 0 && row < std::ssize(region.rows) ? region.rows[row] : Timeline::Columns{1, 0};
}

enum class Overlap { none, some, all };

Overlap overlap_of(const Timeline::Region& region, Point corner, std::int64_t side) {
    bool meets = false, holds = true;
    for (std::int64_t y = corner.y; y < corner.y + side && (holds || !meets); ++y) {
        const auto [first, last] = columns_in(region, y);
        meets |= std::max(first, corner.x) <= std::min(last, corner.x + side - 1);
        holds &= first <= corner.x && corner.x + side - 1 <= last;
    }
    return holds ? Overlap::all : meets ? Overlap::some : Overlap::none;
}

Bitmap mask_of(const Timeline::Region& region, Point corner) {
    const auto below = [&](std::int64_t x) {
        return (std::uint64_t{1} << std::clamp<std::int64_t>(x - corner.x, 0, Bitmap::side)) - 1;
    };
    Bitmap mask;
    for (int y = 0; y < Bitmap::side; ++y) {
        const auto [first, last] = columns_in(region, corner.y + y);
        mask.rows.at(y) = static_cast<Bitmap::Row>(below(last + 1) & ~below(first));
    }
    return mask;
}

}  // namespace

Timeline::Timeline(HashLife& life, int stride_log, int batch_log, const runtime::Progress& progress,
                   const Region* region)
    : life_(life), stride_log_(stride_log), batch_log_(batch_log), progress_(progress), region_(region),
      series_(length_at(Quadtree::max_level)) {}

void Timeline::start(const Cells& cells) {
    roots_ = {life_.forest().add(WholeCells(cells))};
    batches_.clear();
}

Root Timeline::root_of_batch(std::uint64_t batch) {
    while (roots_.size() <= batch) roots_.push_back(life_.after(roots_.back(), batch_log_, progress_));
    return roots_[batch];
}

std::optional<Cells> Timeline::cells(std::uint64_t generation, std::uint64_t most) {
    Root root = root_of_batch(generation >> batch_log_);
    for (int log = batch_log_ - 1; log >= 0; --log) {
        if ((generation >> log & 1) != 0) root = life_.after(root, log, progress_);
    }
    const auto tree = life_.forest().tree(root);
    if (tree->count().population > most) return std::nullopt;
    return tree->cells();
}

std::uint64_t Timeline::at(std::uint64_t generation) {
    const std::uint64_t batch = generation >> batch_log_;
    auto known = batches_.find(batch);
    if (known == batches_.end()) {
        Forest& forest = life_.forest();
        Root root = forest.with_room(root_of_batch(batch), region_ != nullptr ? digest_level - 3 : batch_log_);
        std::vector<std::uint64_t> numbers(length_at(root.level));
        if (region_ != nullptr) {
            for (; root.level > digest_level; --root.level) root.id = life_.centre(root.id, root.level);
            add_digests(root.id, root.level, Quadtree::corner_of_root(root.level - 1), 1, numbers.data());
        } else {
            const std::uint32_t start = series_of(root.id, root.level);
            std::copy_n(series_.begin() + start, numbers.size(), numbers.begin());
        }
        known = batches_.emplace(batch, std::move(numbers)).first;
    }
    return known->second[(generation - (batch << batch_log_)) >> stride_log_];
}

/// A node's series is of its central half, for as long as the node determines that, but at most for a batch.
std::size_t Timeline::length_at(int level) const {
    return std::size_t{1} << (std::clamp(level - 2, stride_log_, batch_log_) - stride_log_);
}

unsigned Timeline::halves_at(int level) const {
    return static_cast<unsigned>(length_at(level) / length_at(level - 1));
}

std::uint64_t Timeline::weight_of(int level, unsigned quarter) const {
    return region_ == nullptr ? 1 : scrambled(4 * level + quarter) | 1;
}

std::uint64_t Timeline::number_of(const Bitmap& cells) const {
    std::uint64_t number = 0;
    for (const auto word : std::bit_cast<std::array<std::uint64_t, sizeof(Bitmap) / 8>>(cells)) {
        if (region_ != nullptr) number *= 0x9E3779B97F4A7C15;
        if (word != 0) number += region_ != nullptr ? scrambled(word) : std::popcount(word);
    }
    return number;
}

Timeline::Frames Timeline::frames_of(Id id) const {
    return life_.frames(id, static_cast<int>((length_at(leaf_level) - 1) << stride_log_));
}

/// The four nodes whose centres make up a node's centre, in the first or the second half of its generations.
Quarters Timeline::parts_of(Id id, int level, unsigned half) {
    NodeStore& store = life_.forest().store;
    std::array<Id, 9> r = life_.overlapping(store[id].quarters);
    for (Id& part : r)
        part = half == 0 ? life_.centre(part, level - 1) : life_.evolved(part, level - 1, level - 3, progress_);
    Quarters parts{};
    for (unsigned i = 0; i < 4; ++i) {
        const unsigned first = i / 2 * 3 + i % 2;
        parts[i] = store.find_or_add(Quarters{r[first], r[first + 1], r[first + 3], r[first + 4]});
    }
    life_.forest().check_room();
    if (++nodes_seen_ % 1024 == 0) progress_.report(0);
    return parts;
}

std::uint32_t Timeline::series_of(Id id, int level) {
    if (id == 0) return 0;
    if (id < starts_.size() && starts_[id] != 0) return starts_[id];
    std::array<std::uint32_t, 8> parts{};
    const std::size_t halves = level == leaf_level ? 0 : halves_at(level);
    for (unsigned half = 0; half < halves; ++half) {
        const Quarters four = parts_of(id, level, half);
        for (unsigned i = 0; i < 4; ++i) parts.at(4 * half + i) = series_of(four[i], level - 1);
    }
    const std::size_t start = series_.size(), length = length_at(level);
    if (start * sizeof(std::uint64_t) > life_.forest().store.max_bytes() / 2) life_.forest().fail_for_memory();
    series_.resize(start + length);
    if (level == leaf_level) {
        const Frames frames = frames_of(id);
        for (std::size_t i = 0; i < length; ++i) series_[start + i] = number_of(frames[i << stride_log_]);
    }
    for (unsigned part = 0; part < 4 * halves; ++part) {
        if (parts.at(part) == 0) continue;
        const std::uint64_t weight = weight_of(level, part % 4), *const from = &series_[parts.at(part)];
        const std::size_t count = length / halves;
        std::uint64_t* const to = &series_[start + part / 4 * count];
        for (std::size_t i = 0; i < count; ++i) to[i] += weight * from[i];
    }
    if (id >= starts_.size()) starts_.resize(2 * std::size_t{id});
    return starts_[id] = static_cast<std::uint32_t>(start);
}

/// `corner` is that of the node's centre. Only a node on the region's edge needs more than its series.
void Timeline::add_digests(Id id, int level, Point corner, std::uint64_t weight, std::uint64_t* digests) {
    const Overlap overlap = id == 0 ? Overlap::none : overlap_of(*region_, corner, std::int64_t{1} << (level - 1));
    const std::size_t length = length_at(level);
    if (overlap == Overlap::none) return;
    if (overlap == Overlap::all) {
        const std::uint32_t start = series_of(id, level);
        for (std::size_t i = 0; i < length; ++i) digests[i] += weight * series_[start + i];
    } else if (level == leaf_level) {
        const Bitmap mask = mask_of(*region_, corner);
        Frames frames = frames_of(id);
        for (std::size_t i = 0; i < length; ++i) {
            Bitmap& cells = frames[i << stride_log_];
            std::ranges::transform(cells.rows, mask.rows, cells.rows.begin(), std::bit_and());
            digests[i] += weight * number_of(cells);
        }
    } else {
        for (unsigned half = 0; half < halves_at(level); ++half) {
            const Quarters four = parts_of(id, level, half);
            for (unsigned i = 0; i < 4; ++i) {
                add_digests(four[i], level - 1, Quadtree::corner_of_quarter(corner, level - 1, i),
                            weight * weight_of(level, i), digests + half * length / 2);
            }
        }
    }
}

}  // namespace lockstep::life::hashlife
