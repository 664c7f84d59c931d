#pragma once

#include "life/engines/range_stepper.hpp"
#include "life/engines/tree_kernel.hpp"

namespace lockstep::life {

/// Some whole rows of a bounded grid, laid out as kernels/life/slab.cl describes.
struct Slab {
    static constexpr std::int32_t ghost = 32;

    std::int32_t first_row = 0, rows = 0;
    runtime::Buffer<std::uint64_t> words;
};

/// Launches the kernel that advances a slab, in the rule's form and the device's shape.
class SlabStepper {
public:
    SlabStepper(const Rule& rule, const Arena& arena, runtime::Device& device);

    /// 32-bit words from one plane of a row to the next. It is even.
    [[nodiscard]] std::uint32_t pitch() const { return pitch_; }
    /// The most generations a launch.
    [[nodiscard]] std::int32_t depth() const { return depth_; }

    /// Queues `steps` generations from `slab`, into `next`. The ghosts that it needs must be fresh.
    void advance(runtime::Buffer<std::uint64_t>& next, const Slab& slab, std::int32_t steps) const;

private:
    /// Some columns of the grid, with the kernel for their strips.
    struct Part {
        runtime::Kernel kernel;
        std::uint32_t first_word, strips;
    };

    void build_cpu_shape(const runtime::Defines& defines, unsigned planes, runtime::Device& device);
    void build_gpu_shape(const runtime::Defines& defines, unsigned planes, runtime::Device& device);

    Arena arena_;
    runtime::Shape shape_;
    std::vector<Part> parts_;  ///< exactly one of these three is set
    std::optional<TreeKernel> tree_;
    std::optional<RangeStepper> range_;
    runtime::Extent group_;
    std::uint32_t pitch_ = 0;
    /// The most rows of a work-item (CPU shape), or those of a block with its halo (GPU shape).
    std::int32_t band_ = 0;
    std::int32_t depth_ = 0;
};

}  // namespace lockstep::life
