#include "life/engines/strip_task.hpp"

#include "life/rules/rule_file.hpp"

#include <algorithm>

namespace lockstep::life {

StripTask::Setup::Setup(const Automaton& automaton)
    : rule(automaton.rule.name), rule_file(automaton.rule.file ? automaton.rule.file->text : ""), grid(automaton.grid) {
}

StripTask::StripTask(const Setup& setup, runtime::Worker& worker)
    : automaton_{setup.rule_file.empty() ? parse_rule(setup.rule)
                                         : read_rule_file({setup.rule + ".rule", setup.rule_file}),
                 setup.grid},
      worker_(worker) {}

/// On an empty grid of the same width: the kernels take as long for any cells.
double StripTask::measure() const {
    constexpr std::uint64_t generations = 64;
    Grid grid = automaton_.grid;
    grid.height = std::min(grid.height, std::max<std::int64_t>((1 << 26) / grid.width, Slab::ghost));
    const auto engine =
        make_grid_engine(automaton_.rule, Arena::of(grid), Cells(automaton_.rule.states), worker_.target().device());
    engine->advance_exactly(generations);
    const runtime::ComputeClock clock(worker_.target());
    engine->advance_exactly(generations);
    return static_cast<double>(generations * grid.width * grid.height) / clock.seconds();
}

void StripTask::load(const Arguments& arguments) {
    const Arena arena = Arena::of(automaton_.grid);
    const Strip& strip = arguments.strip;
    if (strip.above || strip.below) halos_.emplace(strip, worker_, progress_);
    engine_ = make_strip_engine(automaton_.rule, arena, arguments.cells, worker_.target().device(),
                                halos_ ? &*halos_ : nullptr);
    if (arguments.soup) engine_->fill(*arguments.soup, progress_);
}

StripTask::Result StripTask::run(const Arguments& arguments, runtime::Range /*range*/,
                                 const runtime::Progress& progress) {
    progress_ = progress;
    Result result;
    switch (arguments.kind) {
    case Arguments::Kind::tell_depth:
        result.depth = SlabStepper(automaton_.rule, Arena::of(automaton_.grid), worker_.target().device()).depth();
        break;
    case Arguments::Kind::measure: result.rate = measure(); break;
    case Arguments::Kind::load: load(arguments); break;
    case Arguments::Kind::advance: engine_->advance_exactly(arguments.generations); break;
    case Arguments::Kind::count: result.count = engine_->count(); break;
    case Arguments::Kind::fetch: result.cells = engine_->cells_in(arguments.box); break;
    }
    return result;
}

}  // namespace lockstep::life
