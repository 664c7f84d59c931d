#pragma once
// What engines read back in place of their cells. The buffers are kept, and grow when they must.

#include "life/cells.hpp"
#include "life/engines/kernel_parameters.hpp"
#include "runtime/device.hpp"

namespace lockstep::life {

/// Counts of several generations. Each is a row of tallies, one from each work-group of a counting kernel.
class Tallies {
public:
    static constexpr std::size_t max_groups = 256;

    struct Sum {
        CellCount count;
        std::uint64_t tiles = 0;  ///< the occupied tiles, on the plane
    };

    explicit Tallies(runtime::Device& device) : device_(device) {}

    /// Makes room for up to `wanted` rows, and returns for how many.
    std::size_t prepare(std::size_t groups, std::uint64_t wanted);

    [[nodiscard]] const runtime::Buffer<kernels::tally>& buffer() const { return *buffer_; }
    [[nodiscard]] std::size_t groups() const { return groups_; }
    /// A row's place in the buffer.
    [[nodiscard]] std::uint32_t first_of(std::size_t row) const { return static_cast<std::uint32_t>(row * groups_); }

    [[nodiscard]] runtime::Download<kernels::tally> download(std::size_t rows) const;
    [[nodiscard]] std::vector<Sum> sums(std::span<const kernels::tally> rows) const;
    [[nodiscard]] std::vector<Sum> read(std::size_t rows) const { return sums(download(rows).get()); }

private:
    runtime::Device& device_;
    std::size_t groups_ = 1;
    std::optional<runtime::Buffer<kernels::tally>> buffer_;
};

/// The values of a window's blocks.
class WindowBuffer {
public:
    explicit WindowBuffer(runtime::Device& device) : device_(device) {}

    /// `add` queues kernels that add to a buffer of zeros.
    std::vector<std::uint32_t> values(std::size_t count,
                                      const std::function<void(const runtime::Buffer<std::uint32_t>&)>& add);

private:
    runtime::Device& device_;
    std::optional<runtime::Buffer<std::uint32_t>> buffer_;
};

}  // namespace lockstep::life
