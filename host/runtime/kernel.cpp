#include "runtime/kernel.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/built_kernel.hpp"
#include "runtime/stopwatch.hpp"

#include <algorithm>

namespace lockstep::runtime {
namespace {

enum class Scalars { given, zero };

void enqueue(Kernel::Built& built, const Grid& grid, std::span<const Kernel::Argument> arguments, Scalars scalars) {
    static constexpr std::array<std::byte, Kernel::max_scalar_bytes> zero{};
    built.queue->checked([&] {
        for (cl_uint i = 0; const Kernel::Argument& argument : arguments) {
            if (argument.memory != nullptr) {
                void* const handle = argument.memory->handle();
                built.kernel.setArg(i++, sizeof handle, &handle);
            } else {
                built.kernel.setArg(i++, argument.bytes, scalars == Scalars::given ? argument.scalar : &zero);
            }
        }
        const cl::NDRange items(round_up(grid.items.x, grid.group.x), round_up(grid.items.y, grid.group.y));
        auto& timed = built.queue->launches;
        built.queue->commands.enqueueNDRangeKernel(
            built.kernel, cl::NullRange, items, {grid.group.x, grid.group.y}, nullptr,
            timed && scalars == Scalars::given ? &timed->emplace_back() : nullptr);
    });
}

}  // namespace

Extent Kernel::fit(Extent wanted) const {
    Extent group{std::min(wanted.x, built_->max_group_sides.x), std::min(wanted.y, built_->max_group_sides.y)};
    while (group.count() > built_->max_group_size) (group.y >= group.x ? group.y : group.x) /= 2;
    return group;
}

void Kernel::launch(const Grid& grid, std::span<const Argument> arguments) const {
    if (grid.items.count() == 0) return;
    const Grid fitted{grid.items, fit(grid.group)};
    if (std::ranges::find(built_->launched_groups, fitted.group) == built_->launched_groups.end()) {
        Queue& queue = *built_->queue;
        queue.finish();
        const Stopwatch stopwatch;
        enqueue(*built_, fitted, arguments, Scalars::zero);
        queue.finish();
        queue.build_seconds += stopwatch.seconds();
        built_->launched_groups.push_back(fitted.group);
    }
    enqueue(*built_, fitted, arguments, Scalars::given);
}

}  // namespace lockstep::runtime
