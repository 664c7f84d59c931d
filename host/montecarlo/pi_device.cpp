#include "montecarlo/hit_counter.hpp"
#include "montecarlo/xoroshiro.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <numeric>

namespace lockstep::montecarlo {
namespace {

using runtime::Buffer;
using runtime::Device;
using runtime::Kernel;
using runtime::Shape;
using runtime::Tunable;

struct Tunables {
    Tunable ways, group;

    Tunables(const std::string& generator, Shape shape, unsigned cpu_ways)
        : ways(shape == Shape::cpu ? Tunable{generator + ".ways", cpu_ways, {1, 2, 3, 4}}
                                   : Tunable{generator + ".ways", 1, {1, 2}}),
          group(shape == Shape::cpu ? Tunable{generator + ".group", 1, {1}}
                                    : Tunable{generator + ".group", 128, {64, 128, 256}}) {}

    /// Four ways need more than the 16 registers that come with narrower vectors.
    static Tunables philox(const Device& device) {
        return {"philox", device.shape(), device.lanes(sizeof(std::uint64_t)) == 8 ? 4U : 3U};
    }
    static Tunables xoroshiro(Shape shape) { return {"xoroshiro", shape, 2}; }
};

/// What the two generators' programs have in common: work-items count their own hits, and a reduction adds them.
class HitProgram {
public:
    HitProgram(Device& device, std::string_view path, const Tunables& tunables, std::uint32_t max_items)
        : device_(device), path_(path), lanes_(device.lanes(sizeof(std::uint64_t))),
          ways_(device.value_of(tunables.ways)), group_(device.value_of(tunables.group)), total_(kernel("total")),
          hits_(device.buffer<std::uint32_t>(max_items)), totals_(device.buffer<std::uint64_t>(total_groups)) {}

    [[nodiscard]] Kernel kernel(const std::string& name) const {
        return device_.kernel(path_, name, {{"LANES", lanes_}, {"WAYS", ways_}},
                              runtime::Reals::without_float_denormals);
    }

    [[nodiscard]] std::uint32_t lanes() const { return lanes_; }
    /// The blocks or streams that a work-item handles in one pass of its loop.
    [[nodiscard]] std::uint32_t breadth() const { return lanes_ * ways_; }
    /// This also keeps a work-item's count within 32 bits.
    [[nodiscard]] std::uint32_t max_passes() const {
        return std::min(runtime::max_loop_passes(device_.info()) / (2 * ways_), 1U << 24);
    }
    [[nodiscard]] runtime::ComputeClock clock() const { return runtime::ComputeClock(&device_); }

    /// Runs `counter`, whose first parameter takes the work-items' counts, and returns their sum.
    template <class... Arguments>
    std::uint64_t count(const Kernel& counter, std::uint32_t items, const Arguments&... arguments) {
        if (items == 0) return 0;
        counter({{items}, {group_}}, hits_, arguments...);
        const runtime::Extent group = total_.fit({total_group});
        total_({{total_groups * group.x}, group}, totals_, hits_, items);
        std::array<std::uint64_t, total_groups> totals{};
        totals_.read(totals);
        return std::accumulate(totals.begin(), totals.end(), std::uint64_t{0});
    }

private:
    static constexpr std::size_t total_groups = 16;
    static constexpr std::size_t total_group = 64;  // TOTAL_GROUP in the kernel

    Device& device_;
    std::string_view path_;
    std::uint32_t lanes_, ways_, group_;
    Kernel total_;
    Buffer<std::uint32_t> hits_;
    Buffer<std::uint64_t> totals_;
};

class DevicePhilox final : public PhiloxCounter {
public:
    DevicePhilox(std::uint64_t seed, Device& device)
        : seed_(seed), items_(device.info().compute_units * 8192),
          program_(device, "montecarlo/pi_philox.cl", Tunables::philox(device), items_),
          whole_blocks_(program_.kernel("whole_blocks")), single_points_(program_.kernel("single_points")),
          pacer_(16, program_.max_passes()) {}

    std::uint64_t count(std::uint64_t first_point, std::uint64_t points, const runtime::Progress& progress) override {
        constexpr std::uint64_t points_a_segment = std::uint64_t{2} << 32;  // whose counters share their high word
        const std::uint64_t end = first_point + points;
        std::uint64_t hits = 0;
        for (std::uint64_t next = first_point; next < end;) {
            hits += count_some(next, std::min(end, runtime::round_up(next + 1, points_a_segment)));
            progress.report(static_cast<double>(next - first_point) / static_cast<double>(points));
        }
        return hits;
    }

private:
    /// Counts as many of the points up to `end` as one launch can, and moves `next` past them.
    std::uint64_t count_some(std::uint64_t& next, std::uint64_t end) {
        const std::uint64_t first = next;
        const std::uint64_t points_a_pass = std::uint64_t{2} * program_.breadth();
        const std::uint64_t passes_left = (end - first) / points_a_pass;
        if (first % 2 == 1 || passes_left == 0) {
            next = passes_left == 0 ? end : first + 1;
            return count_singly(first, next);
        }
        const auto items = static_cast<std::uint32_t>(std::min<std::uint64_t>(items_, passes_left));
        const auto passes = static_cast<std::uint32_t>(std::min(pacer_.size(), passes_left / items));
        const auto clock = program_.clock();
        const std::uint64_t hits = program_.count(whole_blocks_, items, seed_, first / 2, items, passes);
        if (items == items_) pacer_.record(passes, clock.seconds());
        next += points_a_pass * items * passes;
        return hits;
    }

    std::uint64_t count_singly(std::uint64_t first, std::uint64_t end) {
        const auto points = static_cast<std::uint32_t>(end - first);
        return program_.count(single_points_, runtime::divide_up(points, program_.lanes()), seed_, first, points);
    }

    std::uint64_t seed_;
    std::uint32_t items_;
    HitProgram program_;
    Kernel whole_blocks_, single_points_;
    runtime::Pacer pacer_;  ///< of passes
};

class DeviceXoroshiro final : public XoroshiroCounter {
public:
    DeviceXoroshiro(std::uint64_t seed, Device& device)
        : first_(Xoroshiro::seeded(seed)), next_(first_),
          program_(device, "montecarlo/pi_xoroshiro.cl", Tunables::xoroshiro(device.shape()), max_batch),
          draw_(program_.kernel("draw")), s0_(device.buffer<std::uint64_t>(padded(max_batch))),
          s1_(device.buffer<std::uint64_t>(padded(max_batch))) {}

    void take_streams(std::uint64_t first, std::uint32_t streams) override {
        if (first < next_number_) {
            next_ = first_;
            next_number_ = 0;
        }
        for (; next_number_ < first; ++next_number_) next_ = jumps_.jumped(next_);
        next_number_ += streams;
        std::vector<std::uint64_t> s0, s1;
        for (std::uint32_t i = 0; i < padded(streams); ++i) {
            s0.push_back(next_.s0);
            s1.push_back(next_.s1);
            if (i < streams) next_ = jumps_.jumped(next_);
        }
        s0_.write(s0);
        s1_.write(s1);
    }

    std::uint64_t count(std::uint32_t streams, std::uint64_t draws, const runtime::Progress& progress) override {
        std::uint64_t hits = 0;
        runtime::Pacer pacer(64, program_.max_passes());
        for (std::uint64_t done = 0; done < draws;) {
            const auto piece = static_cast<std::uint32_t>(std::min(pacer.size(), draws - done));
            const auto clock = program_.clock();
            hits += program_.count(draw_, runtime::divide_up(streams, program_.breadth()), s0_, s1_, streams, piece);
            pacer.record(piece, clock.seconds());
            done += piece;
            progress.report(static_cast<double>(done) / static_cast<double>(draws));
        }
        return hits;
    }

private:
    [[nodiscard]] std::uint32_t padded(std::uint32_t streams) const {
        return runtime::round_up(streams, program_.breadth());
    }

    JumpTable jumps_;
    Xoroshiro first_, next_;
    std::uint64_t next_number_ = 0;
    HitProgram program_;
    Kernel draw_;
    Buffer<std::uint64_t> s0_, s1_;
};

}  // namespace

std::unique_ptr<PhiloxCounter> make_device_philox(std::uint64_t seed, Device& device) {
    return std::make_unique<DevicePhilox>(seed, device);
}

std::unique_ptr<XoroshiroCounter> make_device_xoroshiro(std::uint64_t seed, Device& device) {
    return std::make_unique<DeviceXoroshiro>(seed, device);
}

std::vector<Tunable> philox_tunables(const Device& device) {
    const auto all = Tunables::philox(device);
    return {all.ways, all.group};
}

std::vector<Tunable> xoroshiro_tunables(const Device& device) {
    const auto all = Tunables::xoroshiro(device.shape());
    return {all.ways, all.group};
}

}  // namespace lockstep::montecarlo
