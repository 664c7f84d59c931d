#include "life/engines/tree_kernel.hpp"

#include "life/cells.hpp"
#include "life/rules/tree.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

namespace lockstep::life {
namespace {

runtime::Defines tree_defines(const Rule& rule, std::int32_t depth, bool alone) {
    std::string walk;
    for (const int place : rule.tree->order) walk += fmt::format("SEE({}, {}) ", place % 3 - 1, place / 3 - 1);
    return {{"PLANES", Cells(rule.states).planes()},
            {"WALK", walk},
            {"MARGIN", depth},
            {"ALONE", alone},
            {"LANES", 1},
            {"DEAD_EDGES", 1}};
}

}  // namespace

TreeKernel::TreeKernel(std::string_view path, const Rule& rule, runtime::Device& device)
    : depth(works_alone(device) ? 16 : 8),
      kernel(device.kernel(path, "advance", tree_defines(rule, depth, works_alone(device)))),
      group(kernel.fit({works_alone(device) ? 1U : 256U})), entries(device.constant(rule.tree, rule.tree->entries)) {}

bool works_alone(const runtime::Device& device) {
    return device.shape() == runtime::Shape::cpu && !runtime::cuts_loops_short(device.info());
}

}  // namespace lockstep::life
