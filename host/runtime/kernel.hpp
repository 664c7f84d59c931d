#pragma once

#include "runtime/buffer.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace lockstep::runtime {

/// A size in one or two dimensions.
struct Extent {
    std::size_t x = 1;
    std::size_t y = 1;

    [[nodiscard]] std::size_t count() const { return x * y; }
    bool operator==(const Extent&) const = default;
};

/// The work-items of a launch, and the work-group that the caller would like. Unless the kernel requires it, it
/// shrinks to the driver's limits. The items are rounded up to whole groups: kernels guard against the extra ones.
struct Grid {
    Extent items;
    Extent group;
};

/// A built kernel, called like a function: `kernel(grid, buffer, 3U)`. A call only queues the launch.
///
/// A kernel must do nothing when all its scalar arguments are zero. Drivers finish compiling at the first launch,
/// so each is preceded by such an empty one, which keeps that time out of the job's clock and its pacing.
class Kernel {
public:
    struct Built;

    explicit Kernel(std::shared_ptr<Built> built) : built_(std::move(built)) {}

    template <class... Arguments>
    void operator()(const Grid& grid, const Arguments&... arguments) const {
        launch(grid, std::array<Argument, sizeof...(Arguments)>{argument(arguments)...});
    }

    /// The work-group that a launch which asks for `wanted` gets.
    [[nodiscard]] Extent fit(Extent wanted) const;

    static constexpr std::size_t max_scalar_bytes = 256;

    /// One kernel argument. `launch` takes a list whose length is only known at run time.
    struct Argument {
        const void* scalar = nullptr;
        std::size_t bytes = 0;
        const Memory* memory = nullptr;
    };
    static Argument argument(const Memory& memory) { return {.memory = &memory}; }
    template <class T>
    static Argument argument(const Buffer<T>& buffer) {
        return {.memory = &buffer.memory()};
    }
    template <class T>
    static Argument argument(const T& scalar) {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool> && !std::is_pointer_v<T>,
                      "pass a buffer, a sized number or a struct of them");
        static_assert(sizeof scalar <= max_scalar_bytes, "pass a larger struct in a buffer");
        return {.scalar = &scalar, .bytes = sizeof scalar};
    }
    void launch(const Grid& grid, std::span<const Argument> arguments) const;

private:
    std::shared_ptr<Built> built_;
};

}  // namespace lockstep::runtime
