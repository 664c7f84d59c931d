#include "array/loop_pacer.hpp"

#include "runtime/device.hpp"

#include <bit>

namespace lockstep::array {
namespace {

/// More than any piece has.
constexpr std::uint64_t all_elements = std::uint64_t{1} << 48;

}  // namespace

LoopPacer::LoopPacer(runtime::Device& device, bool loops)
    : device_(device), loops_(loops),
      least_(std::bit_floor(std::max(device.items_to_fill(), std::size_t{device.info().compute_units} * 512))),
      pacer_(loops ? least_ : all_elements, all_elements, least_) {}

std::uint64_t LoopPacer::size() const {
    return std::bit_floor(pacer_.size());
}

void LoopPacer::launch(std::uint64_t elements, const runtime::Progress& progress, const std::function<void()>& queue) {
    if (!loops_) return queue();
    if (queued_ == 0) clock_.emplace(&device_);
    queue();
    queued_ += elements;
    if (2 * queued_ <= size()) return;
    device_.finish();
    const double share = static_cast<double>(std::exchange(queued_, 0)) / static_cast<double>(pacer_.size());
    pacer_.record(pacer_.size(), clock_->seconds() / share);  // NOLINT(*-optional-access)
    progress.report(0);
}

}  // namespace lockstep::array
