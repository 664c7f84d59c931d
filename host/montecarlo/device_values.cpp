#include "montecarlo/device_values.hpp"

namespace lockstep::montecarlo {
namespace {

template <class Real>
class DeviceValues final : public Values {
public:
    DeviceValues(runtime::Device& device, const runtime::Buffer<Real>& values, std::uint32_t each, std::uint32_t pitch)
        : device_(device), count_(static_cast<std::uint32_t>(values.size() / pitch * each)),
          keys_(device.buffer<std::int64_t>(count_)) {
        kernel("make_keys")(grid(count_), keys_, values, count_, each, pitch);
        auto merged = device.buffer<std::int64_t>(count_);
        for (std::uint32_t run = 1; run < count_; run *= 2) {
            kernel("merge_runs")(grid(count_), merged, keys_, count_, run);
            std::swap(keys_, merged);
        }
    }

    [[nodiscard]] std::uint32_t size() const override { return count_; }

    std::vector<double> at_ranks(std::span<const std::uint32_t> ranks) override {
        std::vector<double> found(ranks.size());
        const auto picked = device_.buffer<double>(ranks.size());
        kernel("pick_ranks")(grid(ranks.size()), picked, keys_, device_.buffer_of(ranks),
                             static_cast<std::uint32_t>(ranks.size()));
        picked.read(found);
        return found;
    }

    std::vector<std::uint32_t> count_in_bins(double low, double high, std::uint32_t bins) override {
        const auto before = device_.buffer<std::uint32_t>(bins + 1);
        kernel("count_before_bins")(grid(bins + 1), before, keys_, count_, bins, low, high);
        const auto found = before.map_for_reading();
        std::vector<std::uint32_t> counts;
        for (std::uint32_t bin = 0; bin < bins; ++bin) counts.push_back(found[bin + 1] - found[bin]);
        return counts;
    }

private:
    static runtime::Grid grid(std::size_t items) { return {{items}, {128}}; }

    [[nodiscard]] runtime::Kernel kernel(const std::string& name) const {
        return device_.kernel("montecarlo/order.cl", name, {{"REAL", sizeof(Real) == 8 ? "double" : "float"}});
    }

    runtime::Device& device_;
    std::uint32_t count_;
    runtime::Buffer<std::int64_t> keys_;
};

}  // namespace

template <class Real>
std::unique_ptr<Values> device_values(runtime::Device& device, const runtime::Buffer<Real>& values, std::uint32_t each,
                                      std::uint32_t pitch) {
    return std::make_unique<DeviceValues<Real>>(device, values, each, pitch);
}

template std::unique_ptr<Values> device_values(runtime::Device&, const runtime::Buffer<float>&, std::uint32_t,
                                               std::uint32_t);
template std::unique_ptr<Values> device_values(runtime::Device&, const runtime::Buffer<double>&, std::uint32_t,
                                               std::uint32_t);

}  // namespace lockstep::montecarlo
