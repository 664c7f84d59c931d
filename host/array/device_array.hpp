#pragma once

#include "array/array.hpp"
#include "array/sink.hpp"
#include "runtime/device.hpp"

#include <functional>

namespace lockstep::array {

/// A dense array in a device's memory, in C order: what the kernels under kernels/array read and write.
///
///     DeviceArray sums(device);
///     sums.resize({Type::f32, {rows}});
///     kernel(grid, sums.buffer(), rows);
///     sink.write(sums.map_for_reading());
class DeviceArray {
public:
    /// Bytes behind the last element, so that a kernel may always load and store whole vectors.
    static constexpr std::size_t padding = 128;

    /// Makes an empty array.
    explicit DeviceArray(runtime::Device& device) : device_(&device), buffer_(device.buffer<std::byte>(padding)) {}

    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] const runtime::Buffer<std::byte>& buffer() const { return borrowed_ ? *borrowed_ : buffer_; }
    /// The place of the first element in the buffer. It is 0 but for an array that was placed in a device's room.
    [[nodiscard]] std::uint64_t origin() const { return offset_ / bytes_of(layout_.type); }

    /// Gives the array a new layout, with undefined elements. The memory is reused if it is large enough, because
    /// fresh memory costs more than a simple kernel.
    void resize(Layout layout);
    /// Resizes, and has `write` fill the elements in place.
    void assign(Layout layout, const std::function<void(std::span<std::byte>)>& write);
    /// Copies from another buffer into an array that was resized. The places and the count are in bytes.
    void copy_from(const runtime::Buffer<std::byte>& source, std::size_t from, std::size_t to, std::size_t count) {
        buffer_.copy_from(source, from, to, count);
    }

    /// Makes the array a view of the host's elements and their padding, which kernels only read. For a device that
    /// `borrows_host_memory`.
    void borrow(Layout layout, std::span<const std::byte> elements);
    /// Makes the array a view of the start of another buffer.
    void borrow(Layout layout, const runtime::Buffer<std::byte>& elements);
    /// Has the next `resize` put the elements at the start of `room`, if they and their padding fit. For a device that
    /// `borrows_host_memory`.
    void place_in(std::span<std::byte> room) { room_ = room; }
    /// Has the next `resize` put the elements there, without padding. Kernels must then heed `origin`.
    void place_in(DeviceRoom room) { device_room_ = room; }
    /// Leaves no elements, and lets go of the host's memory.
    void clear();

    [[nodiscard]] runtime::Download<std::byte> download() const { return buffer().download(layout_.bytes(), offset_); }

    /// Both ways of reading the elements wait for the kernels that were queued before them.
    [[nodiscard]] runtime::Mapped<const std::byte> map_for_reading() const {
        return offset_ == 0 ? buffer().map_for_reading(layout_.bytes()) : download().get();
    }
    [[nodiscard]] std::vector<std::byte> to_host() const;

private:
    runtime::Device* device_;
    Layout layout_{.shape = {0}};
    runtime::Buffer<std::byte> buffer_;
    std::optional<runtime::Buffer<std::byte>> borrowed_;  ///< used in place of `buffer_`
    std::span<std::byte> room_;
    std::optional<DeviceRoom> device_room_;
    std::uint64_t offset_ = 0;  ///< in bytes
};

}  // namespace lockstep::array
