#include "array/raw/grid.hpp"
#include "cli/commands.hpp"
#include "diagnostics/lesson.hpp"
#include "jobs/figures.hpp"
#include "jobs/session.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

using Pair = std::array<std::uint32_t, 2>;

constexpr std::size_t max_rows = 64;
constexpr std::size_t max_listed = 4096;

std::optional<array::raw::Sides> read_sides(const Arguments& arguments, std::string_view name) {
    if (!arguments.has(name)) return std::nullopt;
    const auto sides = array::raw::Sides::parse(arguments.value(name));
    if (sides.axes > 2) arguments.reject(name, "a number, or WIDTHxHEIGHT");
    return sides;
}

runtime::Extent extent_of(const array::raw::Sides& sides) {
    return {sides.sizes[0], sides.sizes[1]};
}

/// Whether item `i` of `count` is among at most `most` that are shown: the first and the last ones.
bool shown(std::size_t i, std::size_t count, std::size_t most) {
    return count <= most || i < 8 || i >= count - 8;
}

Exit run_launch(const Arguments& arguments) {
    const array::raw::Sides elements = read_sides(arguments, "N").value();
    const auto group = read_sides(arguments, "group");
    Session session(arguments);
    const diagnostics::Lesson lesson = diagnostics::launch_lesson(
        session.device("launch"), extent_of(elements), group ? std::optional(extent_of(*group)) : std::nullopt);
    const array::raw::Grid grid(elements, {{lesson.group.x, lesson.group.y, 1}, group ? group->axes : 1});
    const bool flat = grid.items.axes == 1;

    const auto text_of = [&](const Pair& pair) {
        return flat ? std::to_string(pair[0]) : fmt::format("{},{}", pair[0], pair[1]);
    };
    const auto json_of = [&](const Pair& pair) { return flat ? Json(pair[0]) : Json(pair); };
    const std::size_t count = lesson.items.size();
    std::size_t active = 0;
    Table table{{"group", "local", "global", "a + b"}};
    Json items = Json::array();
    for (std::size_t i = 0; i < count; ++i) {
        const diagnostics::WorkItem& item = lesson.items[i];
        active += item.active;
        if (shown(i, count, max_rows))
            table.push_back({text_of(item.group), text_of(item.local), text_of(item.global),
                             item.active != 0 ? std::to_string(item.sum) : "idle"});
        else if (shown(i - 1, count, max_rows))
            table.push_back({"..."});
        if (!shown(i, count, max_listed)) continue;
        items.push_back({{"group", json_of(item.group)},
                         {"local", json_of(item.local)},
                         {"global", json_of(item.global)},
                         {"active", item.active != 0},
                         {"sum", item.active != 0 ? Json(item.sum) : Json()}});
    }
    session.print({{"groups", lesson.groups.count()},
                   {"work_items", count},
                   {"idle", count - active},
                   {"items_left_out", count - items.size()},
                   {"items", items}},
                  fmt::format("a[i] = i plus b[i] = 10 i, for {} elements, on {}\n\n{}\n{}\n", grid.asked.text(),
                              session.device_name(), aligned(table), grid.text()),
                  lesson.compute_seconds);
    if (lesson.correct) return Exit::done;
    fmt::print(stderr, "error: the sums are wrong; run `lockstep selftest` on this device\n");
    return Exit::check_failed;
}

}  // namespace

Command launch_command() {
    return {"launch", "Show how a launch is cut into work-groups and work-items",
            with_device_options({{"N", "", "Elements to add: a number, or WxH", Option::Times::required},
                                 {"group", "G", "Work-items a group: a number, or WxH (default 64, or 16x16)"}}),

            run_launch};
}

}  // namespace lockstep::cli
