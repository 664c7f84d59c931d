#include "diagnostics/lesson.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/job.hpp"

#include <algorithm>

namespace lockstep::diagnostics {

Lesson launch_lesson(runtime::Device& device, runtime::Extent elements, std::optional<runtime::Extent> group) {
    if (elements.count() == 0 || (group && group->count() == 0))
        throw input_error("a launch and its group each need at least one work-item");
    const runtime::Kernel add = device.kernel("diagnostics/lesson.cl", "add");
    Lesson lesson{.group = add.fit(group.value_or(elements.y == 1 ? runtime::Extent{64} : runtime::Extent{16, 16}))};
    if (group && lesson.group != *group) {
        throw input_error("\"{}\" cannot run this kernel in groups of {}; the nearest that it can is {}x{}",
                          device.info().name, io::counted(group->count(), "work-item"), lesson.group.x, lesson.group.y);
    }
    lesson.groups = {runtime::divide_up(elements.x, lesson.group.x), runtime::divide_up(elements.y, lesson.group.y)};
    if (lesson.groups.count() > Lesson::max_items / lesson.group.count())
        throw input_error("this launch has over {} work-items; make it smaller", io::with_commas(Lesson::max_items));

    std::vector<std::uint32_t> a(elements.count());
    std::vector<std::uint32_t> b(elements.count());
    for (std::uint32_t i = 0; i < a.size(); ++i) {
        a[i] = i;
        b[i] = 10 * i;
    }
    const runtime::ComputeClock clock(&device);
    lesson.items.resize(lesson.groups.count() * lesson.group.count());
    auto records = device.buffer<WorkItem>(lesson.items.size());
    add({elements, lesson.group}, records, device.buffer_of<std::uint32_t>(a), device.buffer_of<std::uint32_t>(b),
        static_cast<std::uint32_t>(elements.x), static_cast<std::uint32_t>(elements.y));
    records.read(lesson.items);
    lesson.compute_seconds = clock.seconds();

    const auto right = std::ranges::count_if(lesson.items, [&](const WorkItem& item) {
        return item.active == 1 && item.sum == 11 * (item.global[1] * elements.x + item.global[0]);
    });
    lesson.correct = static_cast<std::size_t>(right) == elements.count();
    return lesson;
}

}  // namespace lockstep::diagnostics
