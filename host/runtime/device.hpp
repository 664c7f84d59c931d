#pragma once

#include "runtime/buffer.hpp"
#include "runtime/device_info.hpp"
#include "runtime/kernel.hpp"
#include "runtime/kernel_source.hpp"
#include "runtime/tunable.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

namespace lockstep::runtime {

class BinaryCache;

/// What a kernel asks of floats and doubles.
enum class Reals {
    exact,                    ///< IEEE 754's results, from integers where the driver's own differ
    without_float_denormals,  ///< the same for a kernel that makes no denormal float, so that flushing does no harm
    drivers,                  ///< whatever the driver does
};

struct DeviceOptions {
    std::optional<Shape> shape;          ///< by default the device's type decides
    std::filesystem::path cache_folder;  ///< for compiled kernels; empty for none
};

/// An open OpenCL device whose commands take effect in the order of the calls. One thread uses it at a time.
///
///     auto sums = device.buffer<float>(n);
///     auto add = device.kernel("diagnostics/add.cl", "add", {{"REAL", "float"}});
///     add(Grid{{n}, {64}}, sums, a, b, n);
///     sums.read(out);
class Device {
public:
    explicit Device(DeviceInfo info, const DeviceOptions& options = {});
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] Shape shape() const { return shape_; }

    /// Whether the context is dead, or a command has ended abnormally. A call that was only refused does not count.
    [[nodiscard]] bool has_failed() const;
    /// Takes a new context. Kernels from before must not be used again, and buffers throw that they were lost.
    void reopen();

    /// Replaces what the driver says of its arithmetic by what it was seen to do. Later kernels are built for that.
    void correct_arithmetic(FloatSupport fp32, FloatSupport fp64);
    [[nodiscard]] const BinaryCache& cache() const;

    /// A launch of fewer work-items than this leaves part of the device idle, and takes no less time.
    [[nodiscard]] std::size_t items_to_fill() const;

    /// How many elements of a size the kernels handle as one vector: a register's worth in the CPU shape, else 1.
    [[nodiscard]] unsigned lanes(std::size_t element_bytes) const;

    [[nodiscard]] unsigned value_of(const Tunable& tunable) const;
    [[nodiscard]] const Tuning& tuning() const { return tuning_; }
    void set_tuning(Tuning tuning) { tuning_ = std::move(tuning); }

    /// A job calls this before it starts. Throws SystemError, with both figures, if the device has too little memory
    /// for all the job's buffers together or for its largest.
    void require_memory(std::uint64_t total_bytes, std::uint64_t largest_buffer_bytes) const;

    /// An array with undefined contents.
    template <class T>
    Buffer<T> buffer(std::size_t count) {
        check_buffer_size(count, sizeof(T));
        return {queue_, count};
    }
    /// A copy of `values`, made without waiting for the queue.
    template <class T>
    Buffer<T> buffer_of(std::span<const T> values) {
        check_buffer_size(values.size(), sizeof(T));
        return {queue_, values.size(), values.data()};
    }

    /// A buffer that is the host's own memory, for a device that `borrows_host_memory`. The memory must outlive it.
    template <class T>
    Buffer<std::remove_const_t<T>> borrow(std::span<T> values) {
        check_buffer_size(values.size(), sizeof(T));
        const std::span bytes(const_cast<std::byte*>(std::as_bytes(values).data()), values.size_bytes());
        return {Memory(queue_, bytes, !std::is_const_v<T>), values.size()};
    }

    /// A buffer of values that kernels only read, and that stay as they are while `owner` lives. A CPU uses them in
    /// place. Another device keeps its copy for the next request, if that is not large.
    template <class T>
    Buffer<T> constant(const std::shared_ptr<const void>& owner, const std::vector<T>& values) {
        check_buffer_size(values.size(), sizeof(T));
        return {constant_memory(owner, std::as_bytes(std::span(values))), values.size()};
    }

    /// The kernel `name` of a file under kernels/, built at the first request and kept.
    Kernel kernel(std::string_view path, const std::string& name, const Defines& defines = {},
                  Reals reals = Reals::exact);
    /// The kernel `name` of a file that is not embedded.
    Kernel kernel(const SourceFile& file, const std::string& name, const Defines& defines = {},
                  Reals reals = Reals::exact);

    /// Makes the driver start the queued work.
    void flush();
    /// Returns when all queued work is done.
    void finish();

    /// Runs `work`, which queues nothing, and returns for how much of that time the device was still busy.
    double busy_seconds_during(const std::function<void()>& work) const;

    /// Runs `work`, and returns how long the driver's own timers say that its kernels took.
    double kernel_seconds(const std::function<void()>& work);

    /// The time that the driver has spent building kernels.
    [[nodiscard]] double build_seconds() const;

    /// For the runtime's own files.
    [[nodiscard]] const std::shared_ptr<Queue>& queue() const { return queue_; }

private:
    struct Programs;
    struct Constant {
        std::weak_ptr<const void> owner;
        const std::byte* address;
        Memory memory;
    };

    std::string source_for(const SourceFile& file, Defines defines, Reals reals);
    Memory constant_memory(const std::shared_ptr<const void>& owner, std::span<const std::byte> bytes);
    void check_buffer_size(std::size_t count, std::size_t element_bytes) const;

    DeviceInfo info_;
    Shape shape_;
    Tuning tuning_;
    std::shared_ptr<Queue> queue_;
    std::unique_ptr<Programs> programs_;
    std::vector<Constant> constants_;
};

}  // namespace lockstep::runtime
