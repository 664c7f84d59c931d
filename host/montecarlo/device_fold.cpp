#include "montecarlo/device_fold.hpp"

#include "formula/opencl.hpp"

#include <cmath>
#include <numeric>

namespace lockstep::montecarlo {
namespace {

constexpr std::uint32_t merged_at_once = 16;

struct FoldedNode {
    double mean, squares, minimum, maximum;
};

}  // namespace

runtime::Kernel DeviceFold::kernel(const std::string& name) const {
    return device_.kernel("montecarlo/fold.cl", name,
                          {{"REAL", std::string(formula::opencl_type(real_))}, {"SPAN", merged_at_once}});
}

void DeviceFold::sum_values(const runtime::Memory& sums, const runtime::Memory& values) const {
    kernel("sum_values")(grid(batch_.chunks), sums, values, batch_.chunks, batch_.length);
}

std::optional<std::vector<std::vector<Subtree>>> DeviceFold::subtrees(const runtime::Memory& sums) const {
    const std::uint32_t chunks = batch_.chunks, length = batch_.length;
    const std::vector<std::uint32_t> sizes = subtree_sizes(batch_);
    std::vector<std::uint32_t> places(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), places.begin(), 0U);

    const auto nodes = device_.buffer<FoldedNode>(replicates_ * chunks);
    const auto roots = device_.buffer<FoldedNode>(replicates_ * sizes.size());
    kernel("leaf_moments")(grid(chunks), nodes, sums, chunks, length);
    for (std::uint32_t size = 1; size < std::ranges::max(sizes); size *= merged_at_once) {
        kernel("merge_moments")(grid(chunks / size / merged_at_once + 2), nodes, batch_.first_sample / batch_.stride,
                                chunks, length, size);
    }
    kernel("gather_moments")(grid(sizes.size()), roots, nodes, device_.buffer_of<std::uint32_t>(places),
                             static_cast<std::uint32_t>(sizes.size()), chunks);

    std::vector<std::vector<Subtree>> all(replicates_);
    for (std::size_t i = 0; const FoldedNode& root : roots.map_for_reading()) {
        if (!std::isfinite(root.squares)) return std::nullopt;
        const std::uint64_t size = sizes[i % sizes.size()];
        all[i++ / sizes.size()].push_back({{size * length, root.mean, root.squares, root.minimum, root.maximum}, size});
    }
    return all;
}

}  // namespace lockstep::montecarlo
