#include "cli/commands.hpp"
#include "diagnostics/lesson.hpp"
#include "io/text.hpp"
#include "jobs/figures.hpp"
#include "jobs/session.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

using Pair = std::array<std::uint32_t, 2>;

constexpr std::size_t max_rows = 64;
constexpr std::size_t max_listed = 4096;

bool has_two_sides(const Arguments& arguments, std::string_view name) {
    return arguments.text(name).value_or("").find_first_of("xX") != std::string::npos;
}

std::optional<runtime::Extent> read_extent(const Arguments& arguments, std::string_view name) {
    if (!arguments.has(name)) return std::nullopt;
    const Pair sides =
        has_two_sides(arguments, name) ? *arguments.size(name) : Pair{*arguments.count<std::uint32_t>(name), 1};
    return runtime::Extent{sides[0], sides[1]};
}

/// Whether item `i` of `count` is among at most `most` that are shown: the first and the last ones.
bool shown(std::size_t i, std::size_t count, std::size_t most) {
    return count <= most || i < 8 || i >= count - 8;
}

Exit run_launch(const Arguments& arguments) {
    const runtime::Extent elements = read_extent(arguments, "N").value();
    const auto group = read_extent(arguments, "group");
    const bool flat = !has_two_sides(arguments, "N") && !has_two_sides(arguments, "group");
    Session session(arguments);
    const diagnostics::Lesson lesson = diagnostics::launch_lesson(session.device("launch"), elements, group);

    const auto text_of = [&](const Pair& pair) {
        return flat ? std::to_string(pair[0]) : fmt::format("{},{}", pair[0], pair[1]);
    };
    const auto json_of = [&](const Pair& pair) { return flat ? Json(pair[0]) : Json(pair); };
    const auto sides = [&](runtime::Extent extent) {
        return flat ? io::with_commas(extent.x) : fmt::format("{}x{}", extent.x, extent.y);
    };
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
    session.print(
        {{"groups", lesson.groups.count()},
         {"work_items", count},
         {"idle", count - active},
         {"items_left_out", count - items.size()},
         {"items", items}},
        fmt::format("a[i] = i plus b[i] = 10 i, for {} elements, on {}\n\n{}\n{} group{} of {}: {}, of which {} idle\n",
                    sides(elements), session.device_name(), aligned(table), sides(lesson.groups),
                    lesson.groups.count() == 1 ? "" : "s", sides(lesson.group), io::counted(count, "work-item"),
                    io::with_commas(count - active)),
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
