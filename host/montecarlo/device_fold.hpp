#pragma once

#include "montecarlo/sampler.hpp"
#include "runtime/device.hpp"

namespace lockstep::montecarlo {

/// The kernels of fold.cl, on the sums of a batch of some replicates. Sums have one lane a chunk, and no padding.
class DeviceFold {
public:
    DeviceFold(runtime::Device& device, formula::Type real, const Batch& batch, std::size_t replicates)
        : device_(device), real_(real), batch_(batch), replicates_(replicates) {}

    void sum_values(const runtime::Memory& sums, const runtime::Memory& values) const;

    /// Each replicate's subtrees. Nothing if some sum is not finite.
    [[nodiscard]] std::optional<std::vector<std::vector<Subtree>>> subtrees(const runtime::Memory& sums) const;

private:
    [[nodiscard]] runtime::Kernel kernel(const std::string& name) const;
    [[nodiscard]] runtime::Grid grid(std::size_t items) const { return {{items, replicates_}, {32}}; }

    runtime::Device& device_;
    formula::Type real_;
    Batch batch_;
    std::size_t replicates_;
};

}  // namespace lockstep::montecarlo
