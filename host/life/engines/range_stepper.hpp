#pragma once

#include "life/engines/engine.hpp"
#include "life/engines/kernel_parameters.hpp"
#include "runtime/device.hpp"

namespace lockstep::life {

struct Taps;

/// Launches kernels/life/range.cl: one generation of a Larger than Life rule, on a grid that is one slab.
class RangeStepper {
public:
    RangeStepper(const Rule& rule, const Arena& arena, std::uint32_t pitch, runtime::Device& device);

    void advance(runtime::Buffer<std::uint64_t>& next, const runtime::Buffer<std::uint64_t>& slab) const;

private:
    void cut_blocks(int range, std::int32_t lanes, const runtime::Device& device);
    [[nodiscard]] std::vector<std::int32_t> make_lists(const LargerThanLife& rule, const Taps& taps);
    [[nodiscard]] std::int64_t loop_passes(std::int32_t lanes) const;

    kernels::range_step job_;
    std::int32_t blocks_ = 0, groups_ = 0, blocks_a_launch_ = 0;
    std::optional<runtime::Kernel> kernel_;
    runtime::Extent group_;
    std::optional<runtime::Buffer<std::uint8_t>> scratch_;
    std::optional<runtime::Buffer<std::int32_t>> lists_;
};

}  // namespace lockstep::life
