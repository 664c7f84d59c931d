#pragma once
// A user's own OpenCL C, built and launched as it is. Unlike Lockstep's kernels it gets no prelude, no emulated reals
// and no empty first launch, and its grid is never cut.

#include "runtime/device.hpp"

namespace lockstep::runtime {

/// A kernel's parameter, as the driver describes it.
struct RawParameter {
    enum class Space { value, global, constant, local };

    std::string name;
    std::string type;  ///< without a pointer's star: "float4", or the name of a typedef
    Space space = Space::value;
    bool is_const = false;   ///< what it points to
    bool is_opaque = false;  ///< an image, a sampler or a pipe
};

/// A launch of whole groups, on one to three axes.
struct RawGrid {
    using Sides = std::array<std::uint64_t, 3>;

    Sides items{1, 1, 1}, group{1, 1, 1};
    std::size_t axes = 1;
};

/// Device memory of an exact size. Kernels see a pointer to its start, and it has a margin on either side.
class RawBuffer {
public:
    /// The margin is at least `least_margin` bytes. On a simulator it is none, since that checks each access itself.
    RawBuffer(Device& device, std::size_t bytes, std::size_t least_margin);

    [[nodiscard]] std::size_t margin() const;
    /// Both wait. A negative offset lies in the first margin.
    void write(std::ptrdiff_t offset, std::span<const std::byte> bytes) const;
    void read(std::ptrdiff_t offset, std::span<std::byte> bytes) const;
    /// The cl_mem that a kernel takes.
    [[nodiscard]] void* handle() const;

private:
    struct Parts;
    std::shared_ptr<const Parts> parts_;
};

/// A value's bytes, a buffer's handle, or else the size of local memory.
struct RawArgument {
    std::span<const std::byte> value;
    void* buffer = nullptr;
    std::size_t local_bytes = 0;
};

class RawKernel {
public:
    struct Limits {
        std::uint64_t kernel_group = 0;  ///< what the driver reports for this kernel; a larger group may still run
        std::uint64_t device_group = 0;
        RawGrid::Sides group_sides{};
        RawGrid::Sides required_group{};    ///< zeros if there is none
        std::uint64_t own_local_bytes = 0;  ///< of the arrays that the kernel declares
        std::uint64_t constant_bytes = 0;   ///< of one argument
    };

    [[nodiscard]] const std::vector<RawParameter>& parameters() const { return parameters_; }
    [[nodiscard]] const Limits& limits() const { return limits_; }

    /// Only queues the launch. Throws GroupRefused if the driver will not run such a group.
    void launch(const RawGrid& grid, std::span<const RawArgument> arguments) const;

private:
    friend class RawProgram;
    struct Handle;

    std::shared_ptr<Handle> handle_;
    std::vector<RawParameter> parameters_;
    Limits limits_;
};

class RawProgram {
public:
    /// Throws BuildError if the compiler rejects the text, and InputError if it rejects the options.
    RawProgram(Device& device, const SourceFile& file, const std::string& options);

    [[nodiscard]] std::vector<std::string> kernel_names() const;
    [[nodiscard]] RawKernel kernel(const std::string& name) const;

private:
    struct Handle;
    std::shared_ptr<const Handle> handle_;
};

}  // namespace lockstep::runtime
