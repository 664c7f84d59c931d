#include "life/engines/range_stepper.hpp"

#include "io/error.hpp"
#include "life/engines/taps.hpp"
#include "life/engines/tree_kernel.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/quirks.hpp"

namespace lockstep::life {
namespace {

/// The lowest and the highest sum that the taps can give.
LargerThanLife::Interval possible_sums(const LargerThanLife& rule, const Taps& taps) {
    LargerThanLife::Interval sums{std::min(taps.middle_excess, 0), std::max(taps.middle_excess, 0)};
    for (const int weight : rule.weights) (weight < 0 ? sums.first : sums.last) += weight;
    return sums;
}

}  // namespace

RangeStepper::RangeStepper(const Rule& rule, const Arena& arena, std::uint32_t pitch, runtime::Device& device)
    : job_{.pitch = pitch,
           .width = static_cast<std::int32_t>(arena.grid.width),
           .height = static_cast<std::int32_t>(arena.grid.height),
           .wraps_x = !arena.dead_sides,
           .wraps_y = !arena.dead_top,
           .fills_space = rule.fills_space(),
           .parity = arena.starts_odd} {
    const LargerThanLife& counting = *rule.larger_than_life;
    const Taps taps(counting);
    const auto [lowest, highest] = possible_sums(counting, taps);
    const std::int32_t count_bytes = highest - lowest < 65536 ? 2 : 4;
    const bool alone = works_alone(device);
    const auto lanes = static_cast<std::int32_t>(alone ? std::clamp(device.lanes(count_bytes), 4U, 16U) : 4);
    kernel_ = device.kernel("life/range.cl", "advance",
                            {{"PLANES", Cells(rule.states).planes()},
                             {"STATES", rule.states},
                             {"COUNT", std::string(count_bytes == 2 ? "ushort" : "uint")},
                             {"LANES", lanes},
                             {"ALONE", alone},
                             {"DEAD_EDGES", 0}});
    group_ = kernel_->fit({alone ? 1U : 128U});
    job_.tables = taps.tables;
    cut_blocks(counting.range, lanes, device);
    lists_ = device.buffer_of<std::int32_t>(make_lists(counting, taps));

    const std::uint64_t group_bytes = std::uint64_t(job_.tables) * job_.table_size * count_bytes;
    const std::uint64_t room = std::min<std::uint64_t>(device.info().max_buffer_bytes, 512U << 20);
    const std::uint64_t filling = std::uint64_t{device.info().compute_units} * (alone ? 1 : 8);
    groups_ = static_cast<std::int32_t>(std::clamp<std::uint64_t>(std::min(filling, room / group_bytes), 1, blocks_));
    scratch_ = device.buffer<std::uint8_t>(groups_ * group_bytes);

    // A launch is short enough for a watchdog, and for a driver's limit on loops.
    const std::int64_t passes = loop_passes(lanes), limit = 2 * std::int64_t{runtime::max_loop_passes(device.info())};
    if (passes > limit) {
        throw system_failure("\"{}\" cuts long loops short, and this neighbourhood needs them; use another device",
                             device.info().name);
    }
    const std::int64_t wanted = std::min(limit, std::int64_t{1} << (alone ? 26 : 18));
    blocks_a_launch_ = groups_ * static_cast<std::int32_t>(std::clamp<std::int64_t>(wanted / passes, 1, 1024));
}

/// A large block has less around it to sum. Smaller ones stay in the cache, and keep all the device busy.
void RangeStepper::cut_blocks(int range, std::int32_t lanes, const runtime::Device& device) {
    std::int32_t side = runtime::cuts_loops_short(device.info()) ? 128 : std::clamp(8 * range, 256, 2048);
    const auto blocks_of = [&](std::int64_t length) {
        return runtime::divide_up(std::int64_t{job_.width}, length) *
               runtime::divide_up(std::int64_t{job_.height}, length);
    };
    while (blocks_of(side) < device.info().compute_units && side >= std::max(128, 2 * range)) side /= 2;
    job_.block_width = runtime::round_up(runtime::divide_up(job_.width, runtime::divide_up(job_.width, side)), 32);
    job_.block_height = runtime::divide_up(job_.height, runtime::divide_up(job_.height, side));
    job_.columns = runtime::divide_up(job_.width, job_.block_width);
    blocks_ = job_.columns * runtime::divide_up(job_.height, job_.block_height);
    job_.margin_y = range + Taps::overreach;
    job_.margin_x = runtime::round_up(job_.margin_y + lanes, 32);
    job_.table_pitch = job_.block_width + 2 * job_.margin_x;
    job_.table_size = job_.table_pitch * (job_.block_height + 2 * job_.margin_y);
}

std::vector<std::int32_t> RangeStepper::make_lists(const LargerThanLife& rule, const Taps& taps) {
    std::vector<std::int32_t> pairs;
    for (const auto& list : taps.lists) {
        for (const Tap& tap : list)
            pairs.insert(pairs.end(), {tap.table * job_.table_size + tap.dy * job_.table_pitch + tap.dx, tap.weight});
    }
    job_.taps = static_cast<std::int32_t>(taps.lists[0].size());
    job_.odd_taps = static_cast<std::int32_t>(taps.lists[1].size());
    const std::int32_t highest = possible_sums(rule, taps).last;
    for (const bool alive : {false, true}) {
        const int excess = alive ? taps.middle_excess : 0;
        for (const auto& [first, last] : alive ? rule.survival : rule.birth) {
            if (first + excess > highest) continue;
            pairs.insert(pairs.end(), {first + excess, std::min(last + excess, highest) - (first + excess)});
            ++(alive ? job_.survivals : job_.births);
        }
    }
    pairs.resize(pairs.size() + 2);  // a buffer cannot be empty
    return pairs;
}

/// At most so many, of one work-item for one block.
std::int64_t RangeStepper::loop_passes(std::int32_t lanes) const {
    const auto share = [&](std::int64_t count) {
        return runtime::divide_up(count, static_cast<std::int64_t>(group_.x));
    };
    const std::int64_t rows = job_.block_height + 2 * job_.margin_y, columns = job_.table_pitch;
    const std::int64_t starting = share(rows) * (columns / 32) * 12;
    const std::int64_t summing = (rows + rows / 8) * (share(columns / lanes) + 1) * (2 * job_.tables - 1);
    const std::int64_t counting = share(std::int64_t{job_.block_width} / 32 * job_.block_height) *
                                  (job_.taps + job_.odd_taps + job_.births + job_.survivals + 8);
    return starting + summing + counting;
}

void RangeStepper::advance(runtime::Buffer<std::uint64_t>& next, const runtime::Buffer<std::uint64_t>& slab) const {
    for (kernels::range_step job = job_; job.first < blocks_; job.first = job.end) {
        job.end = std::min(blocks_, job.first + blocks_a_launch_);
        (*kernel_)({{group_.x, std::size_t(groups_)}, group_}, next, slab, *scratch_, *lists_, job);
    }
}

}  // namespace lockstep::life
