#include "life/hashlife/hashlife.hpp"

#include <algorithm>

namespace lockstep::life::hashlife {
namespace {

constexpr int first_step_log = 6;
/// Steps stop doubling at this length, since the one under way is lost to a checkpoint.
constexpr double long_step_seconds = 10;
/// A step that fills the memory more often than this is recomputing what it had to drop.
constexpr unsigned max_collections_a_step = 16;
constexpr unsigned results_between_checks = 256;

}  // namespace

std::optional<std::string> obstacle(const Automaton& automaton) {
    const Rule& rule = automaton.rule;
    if (!automaton.grid.is_plane()) return "it needs the unbounded plane";
    if (rule.range != 1) return "it needs a rule of range 1";
    if (!rule.is_two_state_table() && rule.next_state({}) != 0) return "it needs empty space to stay empty";
    return std::nullopt;
}

HashLife::HashLife(const Rule& rule, std::uint64_t max_bytes)
    : rule_(rule), forest_(rule, max_bytes), base_level_(forest_.has_bitmaps() ? Bitmap::level + 1 : 2),
      strobes_(rule.background_alive(0) != rule.background_alive(1)) {
    if (forest_.has_bitmaps()) stepper_.emplace(rule);
}

void HashLife::load(const Snapshot& pattern) {
    root_ = {0, Forest::min_level};
    tree_.reset();
    unfinished_.clear();
    if (forest_.store.fullness() > 0.5) forest_.store.collect({}, NodeStore::Keep::roots_results);
    root_ = forest_.add(*pattern.cells);
    generation_ = pattern.generation;
    max_step_log_ = first_step_log;
}

const std::shared_ptr<const Quadtree>& HashLife::tree() const {
    if (!tree_) tree_ = forest_.tree(root_);
    return tree_;
}

std::uint64_t HashLife::advance(std::uint64_t most, double seconds) {
    watch_ = {};
    seconds_ = seconds;
    std::uint64_t done = 0;
    do {
        choose_step(most - done);
        if (forest_.store.fullness() >= 1 && !make_room()) {
            if (step_log_ == 0 && done != 0) break;
            if (step_log_ == 0) forest_.fail_for_memory();
            max_step_log_ = step_log_ - 1;
        } else if (take_step()) {
            done += step();
        }
    } while (done < most && watch_.seconds() < seconds);
    return done;
}

void HashLife::choose_step(std::uint64_t most) {
    // Longer steps start at even generations, so that their results hold for all of them.
    const bool odd = strobes_ && generation_ % 2 == 1;
    const int log = odd ? 0 : std::min(max_step_log_, 63 - std::countl_zero(most));
    const std::uint32_t tag = odd ? 1 : static_cast<std::uint32_t>(log) + 2;
    if (tag != step_tag_) {
        unfinished_.clear();
        step_seconds_ = 0;
        step_collections_ = 0;
    }
    step_log_ = log;
    step_tag_ = tag;
}

bool HashLife::make_room() {
    NodeStore& store = forest_.store;
    if (++step_collections_ > max_collections_a_step) return false;
    unfinished_.push_back(root_.id);
    store.collect(unfinished_, NodeStore::Keep::all_results);
    if (store.fullness() > 0.6) store.collect(unfinished_, NodeStore::Keep::roots_results);
    root_.id = unfinished_.back();
    return store.fullness() < 0.9;
}

bool HashLife::take_step() {
    const runtime::Stopwatch watch;
    const Root root = forest_.with_room(root_, step_log_);
    unfinished_.clear();
    const Id next = result(root.id, root.level);
    step_seconds_ += watch.seconds();
    if (next == unknown) return false;

    root_ = forest_.trimmed({next, root.level - 1});
    tree_.reset();
    // The first step is taken twice, so that each later one starts at a multiple of its length.
    const bool is_aligned = (generation_ >> step_log_) % 2 == 1;
    generation_ += step();
    if (step_log_ == max_step_log_ && is_aligned && step_seconds_ < long_step_seconds && step_collections_ <= 1)
        ++max_step_log_;
    step_seconds_ = 0;
    step_collections_ = 0;
    return true;
}

Root HashLife::after(Root root, int step_log, const runtime::Progress& progress) {
    root = forest_.with_room(root, step_log);
    return forest_.trimmed({evolved(root.id, root.level, step_log, progress), root.level - 1});
}

Id HashLife::evolved(Id id, int level, int step_log, const runtime::Progress& progress) {
    constexpr double seconds_between_reports = 0.05;
    step_log_ = step_log;
    step_tag_ = static_cast<std::uint32_t>(step_log) + 2;
    for (;;) {
        const Id found = result(id, level);
        forest_.check_room();
        if (found != unknown) return found;
        unfinished_.clear();
        progress.report(0);
        watch_ = {};
        seconds_ = seconds_between_reports;
    }
}

Id HashLife::centre(Id id, int level) {
    if (id == 0) return 0;
    const Quarters& quarters = forest_.store[id].quarters;
    return level == base_level_ ? step_bitmaps(quarters, 0) : forest_.store.find_or_add(forest_.inner(quarters));
}

BitmapStepper::Frames HashLife::frames(Id id, int generations) const {
    BitmapStepper::Frames frames;
    if (stepper_) stepper_->film(square_of(forest_.store[id].quarters), generations, frames);
    return frames;
}

bool HashLife::must_stop() {
    until_check_ = results_between_checks;
    return forest_.store.fullness() >= 1 || watch_.seconds() >= seconds_;
}

Id HashLife::compute(Id id, int level) {
    if (--until_check_ == 0 && must_stop()) return unknown;
    Node& node = forest_.store[id];
    const Id found = level > base_level_ ? recurse(node.quarters, level)
                     : stepper_          ? step_bitmaps(node.quarters, 1 << std::min(step_log_, level - 2))
                                         : step_cells(node.quarters);
    if (level - 2 <= step_log_) return node.result = found;
    node.early_step = found == unknown ? 0 : step_tag_;
    return node.early_result = found;
}

template <std::size_t Count>
std::array<Id, Count> HashLife::join(const std::array<Quarters, Count>& squares) {
    std::array<Id, Count> ids{};
    for (std::size_t i = 0; i < Count; ++i) ids[i] = forest_.store.prepare(squares[i]);
    for (std::size_t i = 0; i < Count; ++i) ids[i] = forest_.store.find_or_add(squares[i], ids[i]);
    return ids;
}

template <std::size_t Count>
bool HashLife::results(const std::array<Id, Count>& nodes, int level, std::array<Id, Count>& found) {
    for (std::size_t i = 0; i < Count; ++i) {
        found[i] = result(nodes[i], level);
        if (found[i] != unknown) continue;
        unfinished_.insert(unfinished_.end(), nodes.begin(), nodes.end());
        return false;
    }
    return true;
}

std::array<Id, 9> HashLife::overlapping(const Quarters& quarters) {
    const NodeStore& store = forest_.store;
    const Quarters &nw = store[quarters[0]].quarters, &ne = store[quarters[1]].quarters,
                   &sw = store[quarters[2]].quarters, &se = store[quarters[3]].quarters;
    const auto [north, west, middle, east, south] = join<5>({{{nw[1], ne[0], nw[3], ne[2]},
                                                              {nw[2], nw[3], sw[0], sw[1]},
                                                              {nw[3], ne[2], sw[1], se[0]},
                                                              {ne[2], ne[3], se[0], se[1]},
                                                              {sw[1], se[0], sw[3], se[2]}}});
    return {quarters[0], north, quarters[1], west, middle, east, quarters[2], south, quarters[3]};
}

/// Nine overlapping nodes of the level below give the first half of the generations, and four made of their results
/// give the second. A step shorter than the node allows has no second half.
Id HashLife::recurse(const Quarters& quarters, int level) {
    NodeStore& store = forest_.store;
    const std::array nine = overlapping(quarters);
    std::array<Id, 9> r{};
    if (!results(nine, level - 1, r)) return unknown;

    std::array<Quarters, 4> four{
        {{r[0], r[1], r[3], r[4]}, {r[1], r[2], r[4], r[5]}, {r[3], r[4], r[6], r[7]}, {r[4], r[5], r[7], r[8]}}};
    Quarters found{};
    if (level - 2 <= step_log_) {
        if (!results(join(four), level - 1, found)) {
            unfinished_.insert(unfinished_.end(), nine.begin(), nine.end());
            return unknown;
        }
    } else if (stepper_ && level - 1 == base_level_) {
        for (std::size_t i = 0; i < 4; ++i) found[i] = step_bitmaps(four[i], 0);
    } else {
        for (Quarters& square : four) square = forest_.inner(square);
        found = join(four);
    }
    return store.find_or_add(found);
}

BitmapStepper::Square HashLife::square_of(const Quarters& quarters) const {
    const NodeStore& store = forest_.store;
    return {&store.bitmap(quarters[0]), &store.bitmap(quarters[1]), &store.bitmap(quarters[2]),
            &store.bitmap(quarters[3])};
}

Id HashLife::step_bitmaps(const Quarters& quarters, int generations) {
    Bitmap cells;
    stepper_->step(square_of(quarters), generations, step_tag_ == 1, cells);
    return forest_.store.find_or_add(cells);
}

Id HashLife::step_cells(const Quarters& quarters) {
    std::array<std::uint8_t, 16> cells{};
    for (unsigned i = 0; i < cells.size(); ++i) {
        const unsigned x = i % 4, y = i / 4;
        cells[i] = static_cast<std::uint8_t>(forest_.store[quarters[y / 2 * 2 + x / 2]].quarters[y % 2 * 2 + x % 2]);
    }
    Quarters next{};
    for (unsigned i = 0; i < 4; ++i) {
        const std::uint8_t* const c = &cells[i / 2 * 4 + i % 2];
        next[i] = rule_.next_state({c[0], c[1], c[2], c[4], c[5], c[6], c[8], c[9], c[10]});
    }
    return forest_.store.find_or_add(next);
}

}  // namespace lockstep::life::hashlife
