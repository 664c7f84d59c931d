#include "runtime/kernel.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/built_kernel.hpp"
#include "runtime/device_error.hpp"
#include "runtime/stopwatch.hpp"

#include <algorithm>

namespace lockstep::runtime {
namespace {

enum class Scalars { given, zero };

/// NVIDIA's grids end there on the second axis. A taller one goes in parts, each with a global offset, so only
/// get_global_id(1) tells a kernel its row: get_group_id(1) starts again in each part.
constexpr std::size_t max_rows_of_groups = 65'535;

void enqueue(Kernel::Built& built, const Grid& grid, std::span<const Kernel::Argument> arguments, Scalars scalars) {
    static constexpr std::array<std::byte, Kernel::max_scalar_bytes> zero{};
    built.queue->allocating([&] {
        for (cl_uint i = 0; const Kernel::Argument& argument : arguments) {
            if (argument.memory != nullptr) {
                void* const handle = argument.memory->handle();
                built.kernel.setArg(i++, sizeof handle, &handle);
            } else {
                built.kernel.setArg(i++, argument.bytes, scalars == Scalars::given ? argument.scalar : &zero);
            }
        }
    });
    const std::size_t width = round_up(grid.items.x, grid.group.x), height = round_up(grid.items.y, grid.group.y);
    const std::size_t most_rows = max_rows_of_groups * grid.group.y;
    auto& timed = built.queue->launches;
    for (std::size_t top = 0; top < height; top += most_rows) {
        cl::Event* const event = timed && scalars == Scalars::given ? &timed->emplace_back() : nullptr;
        built.queue->allocating([&] {
            built.queue->commands.enqueueNDRangeKernel(built.kernel, top == 0 ? cl::NullRange : cl::NDRange(0, top),
                                                       {width, std::min(most_rows, height - top)},
                                                       {grid.group.x, grid.group.y}, nullptr, event);
        });
    }
}

}  // namespace

Extent Kernel::fit(Extent wanted) const {
    Extent group{std::min(wanted.x, built_->max_group_sides.x), std::min(wanted.y, built_->max_group_sides.y)};
    while (group.count() > built_->max_group_size) (group.y >= group.x ? group.y : group.x) /= 2;
    return group;
}

void Kernel::launch(const Grid& grid, std::span<const Argument> arguments) const {
    if (grid.items.count() == 0) return;
    // AMD's and NVIDIA's drivers report a limit of 256, and may run a kernel that was built for more.
    const Grid fitted{grid.items, grid.group == built_->required_group ? grid.group : fit(grid.group)};
    if (std::ranges::find(built_->launched_groups, fitted.group) == built_->launched_groups.end()) {
        Queue& queue = *built_->queue;
        queue.finish();
        const Stopwatch stopwatch;
        try {
            enqueue(*built_, fitted, arguments, Scalars::zero);
        } catch (const DeviceError& error) {
            const bool is_too_large = fit(fitted.group) != fitted.group;
            if (is_too_large && !queue.failed() && error.diagnostic().kind != ErrorKind::memory)
                throw GroupRefused(error);
            throw;
        }
        queue.finish();
        queue.build_seconds += stopwatch.seconds();
        built_->launched_groups.push_back(fitted.group);
    }
    enqueue(*built_, fitted, arguments, Scalars::given);
}

}  // namespace lockstep::runtime
