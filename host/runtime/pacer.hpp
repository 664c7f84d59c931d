#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace lockstep::runtime {

/// Sizes the pieces of a job so that each takes about a tenth of a second: long enough to hide the cost of a
/// launch, short enough for a GPU's watchdog and for Ctrl-C. A piece's time must grow no faster than its size.
class Pacer {
public:
    static constexpr double target_seconds = 0.1;

    /// `first` must be safe on the slowest device. A piece below `least` would take no less time, as when it cannot
    /// fill the device, so none is made.
    Pacer(std::uint64_t first, std::uint64_t most, std::uint64_t least = 1)
        : least_(std::clamp<std::uint64_t>(least, 1, most)), most_(most), size_(std::clamp(first, least_, most)) {}

    [[nodiscard]] std::uint64_t size() const { return size_; }

    void limit_growth(double factor) { max_growth_ = factor; }

    void record(std::uint64_t size, double seconds) {
        if (size < size_ && seconds < target_seconds) return;  // a leftover piece, which is mostly overhead
        // If the host was late for a piece, the one queued behind it seems to take no time.
        const bool follows_long = std::exchange(last_seconds_, seconds) > target_seconds / 4;
        const double growth = std::min(target_seconds / std::max(seconds, 1e-9), follows_long ? 2 : max_growth_);
        size_ = static_cast<std::uint64_t>(
            std::clamp(static_cast<double>(size) * growth, static_cast<double>(least_), static_cast<double>(most_)));
    }

private:
    double max_growth_ = 64;  // a very short time says little
    double last_seconds_ = 0;
    std::uint64_t least_, most_, size_;
};

}  // namespace lockstep::runtime
