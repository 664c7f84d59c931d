#include "life/universe.hpp"

#include "io/error.hpp"
#include "life/hashlife/engine.hpp"
#include "life/quadtree.hpp"

namespace lockstep::life {

Universe::Universe(Start start, const runtime::Execution& execution)
    : clock_(execution), target_(execution.target.without_pool()), algorithm_(start.algorithm),
      may_hash_(hashlife::may_hash(algorithm_, start.pattern.automaton, execution.target)),
      now_(std::move(start.pattern)) {
    now_.validate();
    // Unless it is told to hash, the reference does so only with what it could not hold.
    if (target_.is_reference() && algorithm_.kind == Algorithm::Kind::automatic)
        may_hash_ = may_hash_ && now_.tree && !now_.tree->can_expand();
    if (!may_hash_) now_.expand();
    generations_left_ = now_.generations_left();
    if (execution.target.has_pool()) {
        engine_ = make_split_engine(now_, start.soup, execution);
        cells_are_current_ = false;
        now_.cells = Cells();
    } else if (start.soup && target_.is_open() && automaton().grid.is_finite()) {
        engine_ = make_soup_engine(automaton(), *start.soup, target_.device(), execution.progress);
        cells_are_current_ = false;
    } else {
        if (start.soup) now_.cells = soup_cells(*start.soup, automaton(), execution);
        engine_ = engine_for(now_);
        cells_are_current_ = !std::exchange(now_.tree, nullptr);
    }
    clock_.stop();
}

std::unique_ptr<Engine> Universe::engine_for(const Pattern& pattern) const {
    return may_hash_ ? hashlife::make_hashing_engine(pattern, algorithm_, target_) : make_engine(pattern, target_);
}

std::uint64_t Universe::advance(std::uint64_t most) {
    return advance_by(most, [&](std::uint64_t allowed) { return engine_->advance(allowed); });
}

std::uint64_t Universe::advance_counting(std::uint64_t most, std::uint64_t every, Populations& populations) {
    return advance_by(most,
                      [&](std::uint64_t allowed) { return engine_->advance_counting(allowed, every, populations); });
}

std::uint64_t Universe::advance_by(std::uint64_t most, const std::function<std::uint64_t(std::uint64_t)>& run) {
    if (most == 0) return 0;
    // What is left shrinks by one a generation at worst, so the cells are seldom asked where they are.
    if (generations_left_ < most) {
        const auto box = automaton().grid.is_finite() ? std::nullopt : count().box;
        generations_left_ = generations_left(generation(), box, automaton().rule.range);
        if (generations_left_ == 0) check_generations(1, generation(), box, automaton().rule.range);
    }
    return clock_.including([&] {
        now_.cells = Cells();
        cells_are_current_ = false;
        const std::uint64_t done = run(std::min(most, generations_left_));
        generations_left_ -= done;
        now_.generation += done;
        return done;
    });
}

CellCount Universe::count() {
    return clock_.including([&] { return engine_->count(); });
}

std::uint64_t Universe::tiles() {
    return clock_.including([&] { return engine_->tiles(); });
}

std::vector<std::uint32_t> Universe::window_values(const Window& window) {
    window.validate();
    return clock_.including([&] { return engine_->window_values(window); });
}

Snapshot Universe::snapshot() {
    if (auto tree = clock_.including([&] { return engine_->tree(); })) return {now_, std::move(tree)};
    const CellSource* const parts = engine_->parts();
    return parts == nullptr ? Snapshot(pattern()) : Snapshot(now_, {std::shared_ptr<void>(), parts});
}

const Pattern& Universe::pattern() {
    if (!cells_are_current_) now_.cells = clock_.including([&] { return engine_->cells(); });
    cells_are_current_ = true;
    return now_;
}

Pattern Universe::copy() const {
    Pattern copied{now_.automaton, {}, now_.generation};
    if (auto tree = engine_->tree())
        copied.assign(std::move(tree));
    else
        copied.cells = engine_->cells();
    return copied;
}

bool Universe::edit(std::span<const Point> cells, unsigned state) {
    if (state >= automaton().rule.states) throw input_error("{} has no state {}", automaton().rule.name, state);
    const Box grid = automaton().grid.box(), reach = Box{}.grown(Cells::max_coordinate, Cells::max_coordinate);
    Pattern edited = pattern();
    bool changed = false;
    for (const Point cell : cells) {
        if (!grid.contains(cell) || !reach.contains(cell) || edited.cells.at(cell) == state) continue;
        changed = true;
        edited.cells.clear(cell);
        edited.cells.set(cell, state);
    }
    if (!changed) return false;
    edited.validate();
    engine_ = engine_for(edited);
    now_ = std::move(edited);
    generations_left_ = now_.generations_left();
    return true;
}

}  // namespace lockstep::life
