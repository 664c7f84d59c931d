#include "array/raw/grid.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/format.h>

namespace lockstep::array::raw {

Sides Sides::of(std::span<const std::uint64_t> given) {
    constexpr std::uint64_t most = std::uint64_t{1} << 48;
    Sides sides{.axes = given.size()};
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        if (given[axis] == 0) throw input_error("a launch and its group each need at least one work-item");
        if (given[axis] > most / sides.count())
            throw input_error("{} work-items are more than the limit of 2^48", fmt::join(given, "x"));
        sides.sizes.at(axis) = given[axis];
    }
    return sides;
}

Sides Sides::parse(const io::Value& value) {
    const std::string word = value.word();
    const std::vector<std::string_view> parts = io::split(word, 'x');
    if (parts.empty() || parts.size() > 3 || word.find(',') != std::string::npos)
        value.reject("one to three sizes, as in 1024, 900x600 or 64x64x64");
    std::vector<std::uint64_t> sizes;
    for (const std::string_view part : parts) sizes.push_back(io::Value{value.label, part}.count<std::uint32_t>());
    return of(sizes);
}

std::string Sides::text() const {
    return axes == 1 ? io::with_commas(sizes[0]) : fmt::format("{}", fmt::join(std::span(sizes).first(axes), "x"));
}

Grid::Grid(Sides global, Sides wanted_group) : asked(global), group(wanted_group) {
    asked.axes = group.axes = groups.axes = std::max(asked.axes, group.axes);
    std::vector<std::uint64_t> whole;
    for (std::size_t axis = 0; axis < groups.axes; ++axis) {
        groups.sizes.at(axis) = runtime::divide_up(asked.sizes.at(axis), group.sizes.at(axis));
        whole.push_back(groups.sizes.at(axis) * group.sizes.at(axis));
    }
    items = Sides::of(whole);
}

std::string Grid::text() const {
    return fmt::format("{} group{} of {}: {}, of which {} idle", groups.text(), groups.count() == 1 ? "" : "s",
                       group.text(), io::counted(items.count(), "work-item"), io::with_commas(idle()));
}

Sides default_group(const Sides& global, const runtime::RawKernel::Limits& limits) {
    const auto& required = limits.required_group;
    if (required[0] != 0) return {required, required[2] > 1 ? 3U : required[1] > 1 ? 2U : 1U};
    Sides group{.axes = global.axes};
    const std::uint64_t most = std::clamp<std::uint64_t>(limits.kernel_group, 1, 256);
    for (std::size_t axis = 0; axis < global.axes; ++axis) {
        const bool is_last = std::ranges::all_of(std::span(global.sizes).subspan(axis + 1),
                                                 [](std::uint64_t later) { return later == 1; });
        std::uint64_t side = std::min({most / group.count(), limits.group_sides.at(axis), is_last ? most : 16});
        while (global.sizes.at(axis) % side != 0) --side;
        group.sizes.at(axis) = side;
    }
    return group;
}

}  // namespace lockstep::array::raw
