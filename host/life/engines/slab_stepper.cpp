#include "life/engines/slab_stepper.hpp"

#include "io/error.hpp"
#include "life/engines/circuit.hpp"
#include "life/engines/kernel_parameters.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::life {
namespace {

using runtime::Tunable;

struct CpuTunables {
    Tunable ways, band;

    /// Wide vectors come with registers for two strips. Narrow ones are joined, eight at a time, and then two copies of
    /// a band must fit the second-level cache.
    explicit CpuTunables(const runtime::Device& device) : CpuTunables(device.lanes(sizeof(std::uint64_t)) == 8) {}

private:
    explicit CpuTunables(bool wide)
        : ways{"life.ways", wide ? 2U : 8U, {1, 2, 4, 8}}, band{"life.band",
                                                                wide ? 512U : 256U,
                                                                {128, 256, 512, 1024}} {}
};

struct GpuTunables {
    Tunable rows{"life.rows", 8, {4, 8, 16}};
    Tunable group_y{"life.group_y", 32, {8, 16, 32}};
    Tunable steps{"life.steps", 16, {4, 8, 12, 16}};
};

}  // namespace

SlabStepper::SlabStepper(const Rule& rule, const Arena& arena, runtime::Device& device)
    : arena_(arena), shape_(device.shape()) {
    if (rule.tree || rule.larger_than_life) {
        pitch_ = 2 * static_cast<std::uint32_t>(runtime::divide_up(arena.grid.width, Cells::tile_side)) + 2;
        band_ = Cells::tile_side;
        if (rule.tree)
            tree_.emplace("life/grid_tree.cl", rule, device);
        else
            range_.emplace(rule, arena, pitch_, device);
        depth_ = tree_ ? tree_->depth : 1;
        return;
    }
    runtime::Defines defines = rule_defines(rule);
    defines.emplace_back("DEAD_EDGES", arena.dead_sides || arena.dead_top);
    const unsigned planes = Cells(rule.states).planes();
    if (shape_ == runtime::Shape::cpu)
        build_cpu_shape(defines, planes, device);
    else
        build_gpu_shape(defines, planes, device);
}

void SlabStepper::build_cpu_shape(const runtime::Defines& defines, unsigned planes, runtime::Device& device) {
    const CpuTunables tunables(device);
    // Below four lanes, half of a strip would be halo.
    const unsigned lanes = std::max(4U, device.lanes(sizeof(std::uint64_t)));
    const unsigned band = std::max(128U, device.value_of(tunables.band) / planes);
    const auto words = runtime::divide_up(static_cast<std::uint32_t>(arena_.grid.width), 32);
    std::uint32_t covered = 0;
    const auto add_strips = [&](unsigned ways, bool joined, std::uint32_t each, std::uint32_t count) {
        if (count == 0) return;
        runtime::Defines sized = defines;
        sized.insert(sized.end(), {{"LANES", lanes}, {"WAYS", ways}, {"JOINED", joined}, {"BAND", band}});
        parts_.push_back({device.kernel("life/grid_cpu.cl", "advance", sized), covered, count});
        covered += count * each;
    };
    // Halos are a quarter of a narrow strip, so those are joined as far as that fills more than half of a work-item and
    // leaves one for each core. Single strips take the rest.
    unsigned ways = device.value_of(tunables.ways);
    if (lanes == 4 && ways > 1) {
        const std::uint32_t each = 2 * ways * lanes - 2, count = (words + each / 2 - 1) / each;
        const std::uint64_t items = count * runtime::divide_up<std::uint64_t>(arena_.grid.height, band);
        if (items >= device.info().compute_units && !runtime::cuts_loops_short(device.info()))
            add_strips(ways, true, each, count);
        ways = 1;
    }
    const std::uint32_t each = ways * (2 * lanes - 2);
    add_strips(ways, false, each, runtime::divide_up(words - std::min(covered, words), each));
    band_ = static_cast<std::int32_t>(band);
    pitch_ = covered + 2;
    depth_ = Slab::ghost;
}

void SlabStepper::build_gpu_shape(const runtime::Defines& defines, unsigned planes, runtime::Device& device) {
    const GpuTunables tunables;
    const unsigned rows = rows_in_registers(planes, device.value_of(tunables.rows));
    const unsigned steps = device.value_of(tunables.steps);
    const auto width = static_cast<std::uint32_t>(arena_.grid.width);
    // Blocks overlap by a word, and the first starts with half a word of ghosts.
    const auto strips = [&] { return runtime::divide_up(width + 16, static_cast<std::uint32_t>(64 * group_.x - 32)); };
    group_ = {8, device.value_of(tunables.group_y)};
    // A high block has less halo. A lower one is better while there are too few to share out evenly.
    while (group_.y * rows > 8 * std::size_t{steps} &&
           strips() * arena_.grid.height / (group_.y * rows) < 4 * std::size_t{device.info().compute_units})
        group_.y /= 2;
    // The group's sides are compiled in, and the kernel's own limit on them is known only once it is built.
    for (;; (group_.x > group_.y / 2 ? group_.x : group_.y) /= 2) {
        if (group_.x < 2)
            throw system_failure("\"{}\" has too small work-groups for Life; use [:kernel-shape=cpu:]",
                                 device.info().name);
        if (group_.count() > device.info().max_group_size ||
            group_.count() * rows * 8 > device.info().local_memory_bytes)
            continue;
        runtime::Defines sized = defines;
        sized.insert(sized.end(), {{"LANES", 1}, {"GROUP_X", group_.x}, {"GROUP_Y", group_.y}, {"ROWS", rows}});
        parts_ = {{device.kernel("life/grid_gpu.cl", "advance", sized), 0, strips()}};
        if (parts_[0].kernel.fit(group_) == group_) break;
    }
    band_ = static_cast<std::int32_t>(group_.y * rows);
    pitch_ = runtime::round_up(
        std::max(strips() * static_cast<std::uint32_t>(2 * group_.x - 1) + 1, runtime::divide_up(width, 32) + 2), 2);
    depth_ = std::min(static_cast<std::int32_t>(steps), band_ / 4);
}

void SlabStepper::advance(runtime::Buffer<std::uint64_t>& next, const Slab& slab, std::int32_t steps) const {
    if (range_) return range_->advance(next, slab.words);
    const auto width = static_cast<std::int32_t>(arena_.grid.width);
    const auto height = static_cast<std::int32_t>(arena_.grid.height);
    const bool plain = arena_.grid.is_plain();
    const std::int32_t beyond_sides = arena_.dead_sides ? 0 : Slab::ghost;
    const std::int32_t beyond_top = arena_.dead_top ? 0 : Slab::ghost;
    const std::int32_t bands =
        runtime::divide_up(slab.rows, tree_ || shape_ == runtime::Shape::cpu ? band_ : band_ - 2 * steps);
    kernels::slab_step job{.pitch = pitch(),
                           .height = slab.rows,
                           .band = runtime::divide_up(slab.rows, bands),
                           .steps = steps,
                           .left = -beyond_sides,
                           .top = -slab.first_row - beyond_top,
                           .right = width + beyond_sides,
                           .bottom = height - slab.first_row + beyond_top,
                           .period_x = plain && !arena_.dead_sides ? width : 0,
                           .period_y = plain && !arena_.dead_top && slab.rows == height ? height : 0};
    if (tree_) return (*tree_)({pitch_ / 2 - 1, std::size_t(bands)}, next, slab.words, job);
    for (const Part& part : parts_) {
        job.first_word = static_cast<std::int32_t>(part.first_word);
        part.kernel({{part.strips * group_.x, bands * group_.y}, group_}, next, slab.words, job);
    }
}

std::vector<Tunable> grid_tunables(const runtime::Device& device) {
    if (device.shape() == runtime::Shape::cpu) return {CpuTunables(device).ways, CpuTunables(device).band};
    return {GpuTunables().rows, GpuTunables().group_y, GpuTunables().steps};
}

}  // namespace lockstep::life
