#include "array/broadcast.hpp"

#include "formula/opencl.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::array {
namespace {

/// With 0 on the axes along which the array is repeated.
Shape broadcast_strides(const Shape& own, std::size_t rank) {
    Shape strides = strides_of(own);
    for (std::size_t axis = 0; axis < own.size(); ++axis)
        if (own[axis] == 1) strides[axis] = 0;
    strides.insert(strides.begin(), rank - own.size(), 0);
    return strides;
}

/// The first row has the sides, and the others strides. Joins the axes that every array crosses as if they were one,
/// which makes rows longer and saves divisions.
void join_axes(std::vector<Shape>& table) {
    for (Shape& row : table) row.insert(row.begin(), &row == &table.front() ? 1 : 0);
    const Shape& sides = table.front();
    for (std::size_t axis = sides.size() - 1; axis > 0; --axis) {
        const bool is_unit = sides[axis] == 1;
        const auto continues = [&](const Shape& strides) { return strides[axis - 1] == strides[axis] * sides[axis]; };
        if (!is_unit && sides[axis - 1] != 1 && !std::all_of(table.begin() + 1, table.end(), continues)) continue;
        const std::uint64_t joined = sides[axis - 1] * sides[axis];
        for (Shape& row : table) row.erase(row.begin() + static_cast<std::ptrdiff_t>(is_unit ? axis : axis - 1));
        table.front()[axis - 1] = joined;
    }
}

}  // namespace

Broadcast::Broadcast(const MapPlan& plan, runtime::Device& device, Program& program, std::uint64_t piece_size)
    : table_(device) {
    std::vector<Shape> table{plan.shape};
    std::string inputs;
    std::vector<std::string> arguments;
    for (const Array& array : plan.arrays) {
        const bool is_place = plan.place == inputs_.size(),
                   is_large = array.count() > piece_size && array.resident() == nullptr;
        const bool streamed = !is_place && (array.count() == count_of(plan.shape) || is_large);
        const std::string_view kind = is_place ? "PLACE" : array.count() == 1 ? "SINGLE" : "BROADCAST";
        const std::string entry =
            fmt::format("({}, {}, {})", inputs_.size(), tag_of(array.type()), streamed ? "STREAMED" : kind);
        inputs += " X" + entry;
        arguments.push_back("INPUT" + entry);
        table.push_back(broadcast_strides(streamed ? Shape() : array.shape(), plan.shape.size()));
        inputs_.push_back(streamed ? StreamInput{array.broadcast_to(plan.shape), 1} : StreamInput{array});
    }
    join_axes(table);
    table_.assign({Type::u64, {table.size(), table.front().size()}}, [&](std::span<std::byte> target) {
        auto next = target.begin();
        for (const Shape& row : table) next = std::ranges::copy(std::as_bytes(std::span(row)), next).out;
    });

    program.define("INPUTS(X)", inputs);
    program.define("ARGUMENTS", fmt::format("{}", fmt::join(arguments, ", ")));
    program.define("RANK", std::to_string(table.front().size()));
    program.define("VALUE", std::string(formula::opencl_type(plan.formula.type())));
}

void Broadcast::add_to(KernelArguments& arguments, DeviceArrays inputs, std::uint64_t first) const {
    for (const DeviceArray& input : inputs) arguments.add(input);
    arguments.add(table_).add(first);
}

}  // namespace lockstep::array
