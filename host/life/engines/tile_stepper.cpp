#include "life/engines/tile_stepper.hpp"

#include "life/engines/circuit.hpp"
#include "lockstep/error.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::life {
namespace {

using runtime::Shape;

constexpr unsigned window_rows = 128;

runtime::Extent group_for(Shape shape, unsigned planes) {
    if (shape == Shape::cpu) return {};
    return {2, window_rows / (planes > 2 ? 4 : 8)};  // every plane takes registers
}

runtime::Kernel build(const Rule& rule, runtime::Extent group, runtime::Device& device) {
    runtime::Defines defines = rule_defines(rule);
    defines.emplace_back("LANES", device.lanes(sizeof(std::uint64_t)));
    if (device.shape() == Shape::cpu) {
        defines.emplace_back("BIRTH_ON_ZERO", rule.fills_space());
        return device.kernel("life/plane_cpu.cl", "advance", defines);
    }
    defines.insert(defines.end(), {{"GROUP_X", group.x}, {"GROUP_Y", group.y}, {"ROWS", window_rows / group.y}});
    runtime::Kernel kernel = device.kernel("life/plane_gpu.cl", "advance", defines);
    if (kernel.fit(group) != group)
        throw SystemError(
            fmt::format("\"{}\" has too small work-groups for Life; use --kernel-shape cpu", device.info().name));
    return kernel;
}

}  // namespace

TileStepper::TileStepper(const Rule& rule, const Cells& cells, runtime::Device& device)
    : rule_(rule), device_(device), tile_words_(Cells::tile_side * cells.planes()),
      tiles_an_item_(device.lanes(sizeof(std::uint64_t)) / 2), group_(group_for(device.shape(), cells.planes())),
      kernel_(build(rule, group_, device)), slots_(cells.tiles().size() + 1),
      pool_(device.buffer<std::uint64_t>(slots_ * tile_words_)),
      tasks_a_launch_(std::size_t{1024} * std::min(device.info().compute_units, 32U)),
      device_outcomes_(device.buffer<Outcome>(tasks_a_launch_)) {
    const auto words = pool_.map_for_overwriting();
    auto next = std::fill_n(words.begin(), tile_words_, 0);
    for (const auto& [place, tile] : cells.tiles()) next = std::ranges::copy(tile, next).out;
}

std::uint32_t TileStepper::allocate() {
    if (released_.empty()) return static_cast<std::uint32_t>(slots_++);
    const std::uint32_t slot = released_.back();
    released_.pop_back();
    return slot;
}

void TileStepper::release(std::uint32_t slot) {
    if (slot != empty_slot) released_.push_back(slot);
}

void TileStepper::grow_pool() {
    const std::size_t needed = slots_ * tile_words_;
    const std::size_t most = device_.info().max_buffer_bytes / sizeof(std::uint64_t);
    auto larger = device_.buffer<std::uint64_t>(std::max(needed, std::min(needed + needed / 2, most)));
    larger.copy_from(pool_, 0, 0, pool_.size());
    pool_ = std::move(larger);
}

const std::vector<TileStepper::Outcome>& TileStepper::run(std::span<const Task> tasks, std::uint64_t generation,
                                                          std::int32_t steps) {
    if (slots_ * tile_words_ > pool_.size()) grow_pool();
    const auto flip = [&](std::uint64_t at) { return rule_.background_alive(at) ? ~std::uint64_t{0} : 0; };
    outcomes_.resize(tasks.size());
    for (std::size_t first = 0; first < tasks.size(); first += tasks_a_launch_) {
        const auto count = static_cast<std::uint32_t>(std::min(tasks_a_launch_, tasks.size() - first));
        const runtime::Extent items = device_.shape() == Shape::cpu
                                          ? runtime::Extent{runtime::divide_up(count, tiles_an_item_)}
                                          : runtime::Extent{group_.x, count * group_.y};
        const auto device_tasks = device_.buffer_of(tasks.subspan(first, count));
        kernel_({items, group_}, pool_, device_outcomes_, device_tasks, count, steps, flip(generation),
                flip(generation + steps));
        device_outcomes_.read(std::span(outcomes_).subspan(first, count));
    }
    return outcomes_;
}

}  // namespace lockstep::life
