#include "life/engines/chunk_store.hpp"

#include "io/error.hpp"
#include "life/engines/circuit.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>

namespace lockstep::life {
namespace {

using runtime::Shape;

constexpr std::int64_t chunk_side = 3;  // in tiles

/// The chunks of `cells`, whose tiles have the slots from 1 on in their order.
std::vector<kernels::chunk> list_chunks(const Cells& cells) {
    const auto chunk_of = [](std::int64_t tile) { return (tile - (tile < 0 ? chunk_side - 1 : 0)) / chunk_side; };
    std::vector<kernels::chunk> chunks;
    std::unordered_map<Point, std::size_t, PointHash> numbers;
    for (std::uint32_t slot = 1; const auto& [tile, words] : cells.tiles()) {
        const Point place{chunk_of(tile.x), chunk_of(tile.y)};
        const std::size_t number = numbers.try_emplace(place, chunks.size()).first->second;
        if (number == chunks.size()) chunks.push_back({.x = place.x, .y = place.y});
        chunks[number].slots[0][(tile.y - chunk_side * place.y) * chunk_side + tile.x - chunk_side * place.x] = slot++;
    }
    if (chunks.empty()) chunks.emplace_back();
    return chunks;
}

/// Frees the old buffer first, unless it has the size already.
template <class T>
void resize(runtime::Buffer<T>& buffer, std::size_t size, runtime::Device& device) {
    if (buffer.size() == size) return;
    buffer = device.buffer<T>(0);
    buffer = device.buffer<T>(size);
}

}  // namespace

ChunkStore::ChunkStore(const Rule& rule, const Cells& cells, runtime::Device& device)
    : rule_(rule), device_(device), planes_(cells.planes()),
      tile_words_(Cells::tile_side * planes_), pools_{device.buffer<std::uint64_t>((cells.tiles().size() + 1) *
                                                                                   tile_words_),
                                                      device.buffer<std::uint64_t>(0)},
      table_(device.buffer_of<kernels::chunk>(list_chunks(cells))), spare_table_(device.buffer<kernels::chunk>(0)),
      lists_(device.buffer<std::uint32_t>(0)),
      status_(device.buffer<kernels::plane_status>(1)), seen_{.tiles = static_cast<std::uint32_t>(cells.tiles().size()),
                                                              .chunks = entries()} {
    build(rule);
    pools_[0].overwrite(pools_[0].size(), [&](std::span<std::uint64_t> words) {
        auto next = std::fill_n(words.begin(), tile_words_, 0);
        for (const auto& [place, tile] : cells.tiles()) next = std::ranges::copy(tile, next).out;
    });
}

void ChunkStore::build(const Rule& rule) {
    wake_ = table_kernel("wake");
    if (rule.tree) {
        tree_.emplace("life/plane_tree.cl", rule, device_);
        return;
    }
    runtime::Defines defines = rule_defines(rule);
    if (device_.shape() == Shape::cpu) {
        defines.emplace_back("LANES", std::max(4U, device_.lanes(sizeof(std::uint64_t))));
        defines.emplace_back("BIRTH_ON_ZERO", rule.fills_space());
        advance_ = device_.kernel("life/plane_cpu.cl", "advance", defines);
        return;
    }
    // The kernel's own limit on a group is known only once it is built.
    for (unsigned rows = rows_in_registers(planes_, 8); rows <= 32; rows *= 2) {
        group_ = {4, 256 / rows};
        if (group_.count() > device_.info().max_group_size) continue;
        runtime::Defines sized = defines;
        sized.insert(sized.end(), {{"LANES", 1}, {"GROUP_X", group_.x}, {"GROUP_Y", group_.y}, {"ROWS", rows}});
        advance_ = device_.kernel("life/plane_gpu.cl", "advance", sized);
        if (advance_->fit(group_) == group_) return;
    }
    throw system_failure("\"{}\" has too small work-groups for Life; use [:kernel-shape=cpu:]", device_.info().name);
}

runtime::Kernel ChunkStore::table_kernel(const std::string& name) const {
    return device_.kernel("life/chunks.cl", name, {{"PLANES", planes_}, {"LANES", 1}});
}

void ChunkStore::collect(std::uint64_t most_tiles, std::uint64_t most_chunks) {
    const std::size_t words = (most_tiles + 1) * tile_words_, entries_now = most_chunks + most_chunks / 2;
    device_.require_memory(2 * (words * sizeof(std::uint64_t) + entries_now * sizeof(kernels::chunk)), 0);
    most_tiles_ = 0;  // so that this is tried again if it fails
    resize(pools_.at(1 - side_), words, device_);
    resize(spare_table_, entries_now, device_);
    resize(lists_, 2 * entries_now, device_);
    spare_table_.clear();
    status_.clear();
    table_kernel("collect")({{entries()}, {64}}, spare_table_, pools_.at(1 - side_), status_, table_, pools_.at(side_),
                            static_cast<std::uint32_t>(entries_now), entries(), side_);
    seen_before_ = seen_ = status_.at(0);
    std::swap(table_, spare_table_);
    side_ = 1 - side_;
    rounds_ = 0;
    resize(pools_.at(1 - side_), words, device_);
    most_tiles_ = static_cast<std::uint32_t>(most_tiles);
    most_chunks_ = static_cast<std::uint32_t>(most_chunks);
    if (seen_.chunks > most_chunks_) throw system_failure("the pattern's tiles collide in the plane's hash table");
}

bool ChunkStore::make_room() {
    // Past what a buffer holds, only `least` is asked for, and fails with its size in the message.
    const std::uint64_t buffer_bytes = device_.info().max_buffer_bytes;
    const auto tiles_for = [&](std::uint64_t wanted, std::uint64_t least) {
        return std::max(least, std::min(wanted, buffer_bytes / (tile_words_ * sizeof(std::uint64_t)) - 1));
    };
    const auto chunks_for = [&](std::uint64_t wanted, std::uint64_t least) {
        return std::max(least, std::min(wanted, buffer_bytes / sizeof(kernels::chunk) * 2 / 3));
    };
    if (most_tiles_ == 0) {
        const std::uint64_t tiles = seen_.tiles, chunks = seen_.chunks;
        collect(
            tiles_for(tiles + std::max<std::uint64_t>(tiles / 2, 2048 / planes_), std::max<std::uint64_t>(tiles, 1)),
            chunks_for(std::max<std::uint64_t>(3 * chunks, 1024), chunks));
        return true;
    }
    // Tiles and chunks that have emptied stay in use until they are collected. That is due if the next rounds would
    // run out of room by taking as much as the last.
    if (2 * std::uint64_t{seen_.tiles} - seen_before_.tiles <= most_tiles_ &&
        2 * std::uint64_t{seen_.chunks} - seen_before_.chunks <= most_chunks_)
        return false;
    const std::uint32_t lasted = rounds_;
    const bool pool_was_full = seen_.tiles > most_tiles_, table_was_full = seen_.chunks > most_chunks_;
    collect(most_tiles_, most_chunks_);
    constexpr std::uint32_t few_rounds = 4;
    std::uint64_t tiles = most_tiles_, chunks = most_chunks_;
    if (seen_.tiles > tiles / 4 * 3 || (pool_was_full && lasted < few_rounds))
        tiles = tiles_for(tiles + tiles / 2 + 1, tiles + (pool_was_full && lasted == 0 ? 1 : 0));
    if (seen_.chunks > chunks / 2 || (table_was_full && lasted < few_rounds))
        chunks = chunks_for(2 * chunks, chunks + (table_was_full && lasted == 0 ? 1 : 0));
    if (tiles != most_tiles_ || chunks != most_chunks_) collect(tiles, chunks);
    return true;
}

void ChunkStore::queue_round(std::uint64_t generation, std::int32_t steps, bool wake_all) {
    const auto flip = [&](std::uint64_t at) { return rule_.background_alive(at) ? ~std::uint64_t{0} : 0; };
    // Only the device knows how long the list is, so the launches allow for the longest. Each is short enough for a
    // watchdog, and no work-group takes more chunks than the driver's limit on loops allows.
    const std::uint32_t size = std::min(most_chunks_, tree_ ? 1U << 12 : 1U << 15);
    const std::uint32_t filling = device_.info().compute_units * (device_.shape() == Shape::cpu ? 1 : 8);
    const std::uint32_t groups =
        std::max(std::min(filling, size), runtime::divide_up(size, runtime::max_loop_passes(device_.info()) / 10'000));
    kernels::plane_round round{.flip_in = flip(generation),
                               .flip_out = flip(generation + steps),
                               .entries = entries(),
                               .most_tiles = most_tiles_,
                               .most_chunks = most_chunks_,
                               .side = side_,
                               .number = ++rounds_,
                               .steps = steps,
                               .size = runtime::round_up(size, groups),
                               .wake_all = wake_all};
    const std::size_t waking = 9 * std::size_t{wake_all ? entries() : most_chunks_};
    (*wake_)({{std::clamp(device_.items_to_fill(), waking / 256, waking)}, {64}}, table_, lists_, status_,
             pools_.at(side_), round);
    for (; round.first < most_chunks_; round.first += round.size) {
        const auto &next = pools_.at(1 - side_), &pool = pools_.at(side_);
        if (tree_)
            (*tree_)({1, groups}, next, pool, table_, lists_, status_, round);
        else
            (*advance_)({{group_.x, groups * group_.y}, group_}, next, pool, table_, lists_, status_, round);
    }
    side_ = 1 - side_;
}

std::size_t ChunkStore::finish_rounds() {
    seen_before_ = std::exchange(seen_, status_.at(0));
    // A round that found the pool full is lost, and has left its source as it was.
    const std::uint32_t finished = seen_.rounds - (seen_.tiles > most_tiles_ ? 1 : 0);
    side_ ^= (rounds_ - finished) % 2;
    rounds_ = finished;
    return finished - seen_before_.rounds;
}

std::size_t ChunkStore::count_groups() const {
    const std::size_t entries_a_group = device_.shape() == Shape::cpu ? 512 : 32;
    return std::min<std::size_t>(runtime::divide_up(table_.size(), entries_a_group), Tallies::max_groups);
}

void ChunkStore::queue_count(const Tallies& tallies, std::size_t row) const {
    const runtime::Kernel count = table_kernel("count");
    const runtime::Extent group =
        count.fit(device_.shape() == Shape::cpu ? runtime::Extent{64} : runtime::Extent{14, 9});
    count({{tallies.groups() * group.x, group.y}, group}, tallies.buffer(), table_, pools_.at(side_), entries(), side_,
          tallies.first_of(row));
}

void ChunkStore::queue_window(const runtime::Buffer<std::uint32_t>& values, const Window& window) const {
    table_kernel("window")({{9 * table_.size()}, {64}}, values, table_, pools_.at(side_),
                           kernels::plane_window{.left = window.corner.x,
                                                 .top = window.corner.y,
                                                 .columns = static_cast<std::int32_t>(window.columns),
                                                 .rows = static_cast<std::int32_t>(window.rows),
                                                 .shift = static_cast<std::int32_t>(window.shift),
                                                 .entries = entries(),
                                                 .side = side_});
}

Cells ChunkStore::cells() const {
    Cells result(rule_.states);
    const runtime::Buffer<std::uint64_t>& pool = pools_.at(side_);
    const auto table = table_.download(table_.size());
    const auto words = pool.map_for_reading(std::min(pool.size(), (std::size_t{seen_.tiles} + 1) * tile_words_));
    for (const kernels::chunk& chunk : table.get()) {
        for (std::int64_t i = 0; i < chunk_side * chunk_side; ++i) {
            const std::uint32_t slot = chunk.slots[side_][i];
            if (slot == 0) continue;
            const auto tile = words.subspan(slot * tile_words_, tile_words_);
            const Point place{chunk_side * chunk.x + i % chunk_side, chunk_side * chunk.y + i / chunk_side};
            if (std::ranges::any_of(tile, std::identity())) std::ranges::copy(tile, result.tile(place).begin());
        }
    }
    return result;
}

}  // namespace lockstep::life
