#pragma once
// Arrays that stay in a device's memory from one job to the next.

#include "array/device_array.hpp"
#include "array/sink.hpp"

namespace lockstep::array {

/// A range of a buffer that has `DeviceArray::padding` at its end.
class Resident {
public:
    Resident(const runtime::Buffer<std::byte>& buffer, std::uint64_t offset, std::uint64_t bytes)
        : buffer_(buffer.memory(), buffer.size()), offset_(offset), bytes_(bytes) {}

    /// Gives `target` the elements from the one numbered `first` on, and goes round the end.
    void send(DeviceArray& target, const Layout& layout, std::uint64_t first) const;
    /// The elements in the host's memory, for what only the host can do, such as verifying. The first call copies them.
    [[nodiscard]] const std::byte* on_host() const;

private:
    runtime::Buffer<std::byte> buffer_;
    std::uint64_t offset_, bytes_;
    mutable std::vector<std::byte> copy_;
};

/// Writes a result into a buffer, from `offset` on.
class ResidentSink final : public Sink {
public:
    ResidentSink(runtime::Buffer<std::byte>& buffer, std::uint64_t offset) : buffer_(buffer), next_(offset) {}

    void begin(const Layout& layout) override { fills_ = layout.bytes() + DeviceArray::padding == buffer_.size(); }
    void write(std::span<const std::byte> elements) override;
    bool write_on_device(const DeviceArray& elements) override;
    [[nodiscard]] const runtime::Buffer<std::byte>* room_on_device() const override {
        return fills_ ? &buffer_ : nullptr;
    }

private:
    runtime::Buffer<std::byte>& buffer_;
    std::uint64_t next_;
    bool fills_ = false;
};

}  // namespace lockstep::array
