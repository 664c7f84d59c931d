#include "explorer/life_document.hpp"

#include "explorer/drawings.hpp"
#include "life/editing.hpp"
#include "life/formats/read.hpp"
#include "life/quadtree.hpp"
#include "life/rules/rule_file.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::explorer {
namespace {

using life::Pattern;

std::shared_ptr<const Pattern> shared(Pattern pattern) {
    return std::make_shared<const Pattern>(std::move(pattern));
}

std::uint64_t bytes_of(const Pattern& pattern) {
    return pattern.tree ? pattern.tree->bytes() : pattern.cells.tiles().size() * pattern.cells.tile_bytes();
}

}  // namespace

LifeDocument::LifeDocument(std::function<runtime::Target()> target) : target_(std::move(target)) {
    history_.present.pattern = history_.present.restart_point = shared({life::Overrides().apply("")});
}

life::Universe LifeDocument::load(const Pattern& pattern) const {
    life::check_editable(pattern, 2);  // one that has just outgrown the limit must still be able to change its device
    return {{pattern, {life::Algorithm::Kind::automatic}}, {target_()}};
}

life::Universe& LifeDocument::universe() {
    if (!universe_) universe_ = load(*history_.present.pattern);
    return *universe_;
}

const LifeDocument::Version& LifeDocument::present() {
    Version& now = history_.present;
    if (now.pattern) return now;
    try {
        now.pattern = shared(universe().copy());
    } catch (const std::exception&) {
        // A device that has failed cannot give the cells back. That loses the run, and not what it started from.
        now.pattern = now.restart_point;
        universe_.reset();
    }
    return now;
}

std::shared_ptr<const life::RuleFile> LifeDocument::inline_rule() const {
    const auto& file = history_.present.restart_point->automaton.rule.file;
    return file && file->is_inline() ? file : nullptr;
}

void LifeDocument::release_device() {
    present();
    universe_.reset();
}

void LifeDocument::remember(Version before, Action action) {
    std::deque<Version>&past = history_.past, &future = history_.future;
    // The empty grid that a tab starts with is nobody's work.
    if (std::exchange(last_action_, action) == action || before.origin.id.empty()) return;
    future.clear();
    past.push_back(std::move(before));
    std::uint64_t bytes = 0;
    for (const Version& version : past) bytes += bytes_of(*version.pattern);
    for (; past.size() > max_steps || (bytes > max_bytes && past.size() > 1); past.pop_front())
        bytes -= bytes_of(*past.front().pattern);
}

void LifeDocument::change_to(Version next, Action action) {
    life::Universe fresh = load(*next.pattern);
    remember(present(), action);
    universe_ = std::move(fresh);
    history_.present = std::move(next);
}

void LifeDocument::start(Pattern pattern, Origin origin, Action action) {
    const auto started = shared(std::move(pattern));
    change_to({started, started, std::move(origin)}, action);
}

void LifeDocument::edit(Pattern pattern, Action action) {
    const auto edited = shared(std::move(pattern));
    change_to({edited, edited, origin(), true}, action);
}

void LifeDocument::draw(std::span<const life::Point> cells, unsigned state, Action action) {
    Version before = present();
    life::check_drawable(*before.pattern);
    if (!universe().edit(cells, state)) return;
    remember(std::move(before), action);
    const auto drawn = shared(universe().pattern());
    history_.present = {drawn, drawn, origin(), true};
}

std::uint64_t LifeDocument::advance(std::uint64_t most, Action action) {
    if (most == 0) return 0;
    life::check_editable(universe());
    // Within a run the cells stay on the device.
    Version before = last_action_ == action ? Version() : present();
    const std::uint64_t done = universe().advance(most);
    remember(std::move(before), action);
    history_.present.pattern.reset();
    return done;
}

void LifeDocument::restart(Action action) {
    Version next = history_.present;
    if (std::exchange(next.pattern, next.restart_point) != next.restart_point) change_to(std::move(next), action);
}

bool LifeDocument::recall(const std::string& id, Action action) {
    if (origin().id == id) return true;
    const auto is_wanted = [&](const Version& version) { return version.origin.id == id; };
    const std::deque<Version>&past = history_.past, &future = history_.future;
    const auto undone = std::ranges::find_if(future, is_wanted);
    const auto earlier = std::find_if(past.rbegin(), past.rend(), is_wanted);
    if (undone == future.end() && earlier == past.rend()) return false;
    change_to(undone != future.end() ? *undone : *earlier, action);
    return true;
}

bool LifeDocument::recall(const std::string& id, Action action, const Drawings& drawings,
                          const life::Overrides& rules) {
    for (const Drawings::Entry& entry : drawings.list()) {
        if (entry.origin.id != id) continue;
        io::InputFile file(entry.path);
        std::vector<std::string> warnings;
        const auto pattern = shared(life::read_pattern(file, rules, warnings));
        change_to({pattern, pattern, entry.origin, true}, action);
        history_.files[id] = entry.path;
        history_.on_disk = pattern;
        return true;
    }
    return false;
}

void LifeDocument::keep(const Drawings& drawings, std::uint64_t most_bytes) {
    const Version& now = history_.present;
    if (!now.is_edited || now.restart_point == history_.on_disk || bytes_of(*now.restart_point) > most_bytes) return;
    history_.on_disk = now.restart_point;  // a disk that fails is not tried again before the next edit
    std::filesystem::path& file = history_.files[now.origin.id];
    file = drawings.replace(file, *now.restart_point, now.origin);
}

void LifeDocument::travel(std::deque<Version>& from, std::deque<Version>& to) {
    if (from.empty()) return;
    life::Universe fresh = load(*from.back().pattern);
    to.push_back(present());
    history_.present = std::move(from.back());
    from.pop_back();
    universe_ = std::move(fresh);
    last_action_.reset();
}

const LifeDocument::History& LifeDocument::history() {
    present();
    return history_;
}

void LifeDocument::restore(History history) {
    history_ = std::move(history);
    universe_.reset();
    last_action_.reset();
}

}  // namespace lockstep::explorer
