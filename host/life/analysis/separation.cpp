#include "life/analysis/separation.hpp"

#include "life/analysis/apgcode.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace lockstep::life::analysis {
namespace {

/// The live cells of a block, as its bits, by the part that they belong to.
using Shares = std::map<std::size_t, unsigned>;

/// An orbit's cells in space and time, numbered phase by phase, and joined into parts.
class Parts {
public:
    /// The parts start as islands: cells that touch, in one phase of a ship, or in any phases of what stays in place.
    explicit Parts(const Orbit& orbit) : orbit_(orbit), starts_(starts_of(orbit)), sets_(starts_.back()) {
        if (!orbit.moves()) {
            join_touching(0, orbit.phases.size());
            return;
        }
        for (std::size_t phase = 0; phase < orbit.phases.size(); ++phase) join_touching(phase, phase + 1);
    }

    /// Calls `visit(shares, child)` for each block of each phase. `child` is the cell that it gives life to, if any.
    template <class Visit>
    void for_each_share(Visit&& visit) {
        for (std::size_t phase = 0; phase < orbit_.phases.size(); ++phase) {
            const std::size_t next = (phase + 1) % orbit_.phases.size();
            const Point back = next == 0 ? orbit_.displacement : Point{};
            for_each_block(orbit_.phases[phase], [&](Point centre, const Neighbours& neighbours) {
                Shares shares;
                for (unsigned bit = 0; bit < neighbours.size(); ++bit) {
                    if (neighbours[bit] >= 0) shares[sets_.find_set(starts_[phase] + neighbours[bit])] |= 1U << bit;
                }
                const auto child = place_in(orbit_.phases[next], {centre.x - back.x, centre.y - back.y});
                visit(shares, child ? std::optional(starts_[next] + *child) : std::nullopt);
            });
        }
    }

    /// Joins all the parts around a cell that would go otherwise if they were alone, until there is no such cell. The
    /// joins of a pass are made together, so that their order cannot matter.
    void join_dependent(const RuleTable& rule) {
        for (bool changed = true; changed;) {
            std::vector<std::pair<std::size_t, std::size_t>> joins;
            for_each_share([&](const Shares& shares, std::optional<std::size_t> child) {
                const auto gives_life = [&](const auto& share) { return rule.lives(share.second); };
                const auto parents = std::ranges::count_if(shares, gives_life);
                if (child && parents == 1) {
                    joins.emplace_back(*child, std::ranges::find_if(shares, gives_life)->first);
                } else if (child || parents != 0) {
                    for (const auto& share : shares)
                        joins.emplace_back(child.value_or(shares.begin()->first), share.first);
                }
            });
            changed = std::ranges::any_of(
                joins, [&](auto join) { return sets_.find_set(join.first) != sets_.find_set(join.second); });
            for (const auto& [a, b] : joins) sets_.union_set(a, b);
        }
    }

    /// Each part with its cells in the first phase, in the reading order of their first cells.
    std::vector<std::pair<std::size_t, CellList>> first_phases() {
        std::map<std::size_t, CellList> parts;
        for (std::size_t i = 0; i < starts_[1]; ++i) parts[sets_.find_set(i)].push_back(orbit_.phases[0][i]);
        std::vector<std::pair<std::size_t, CellList>> sorted(parts.begin(), parts.end());
        std::ranges::sort(sorted, ReadingOrder(), [](const auto& part) { return part.second.front(); });
        return sorted;
    }

private:
    static std::vector<std::size_t> starts_of(const Orbit& orbit) {
        std::vector<std::size_t> starts{0};
        for (const CellList& phase : orbit.phases) starts.push_back(starts.back() + phase.size());
        return starts;
    }

    void join_touching(std::size_t first, std::size_t end) {
        std::vector<Point> all;
        for (std::size_t phase = first; phase < end; ++phase)
            all.insert(all.end(), orbit_.phases[phase].begin(), orbit_.phases[phase].end());
        const CellList envelope = in_order(all);
        const std::vector<std::size_t> islands = connect(envelope, 1);
        std::unordered_map<std::size_t, std::size_t> members;
        for (std::size_t i = 0; i < all.size(); ++i) {
            const std::size_t cell = starts_[first] + i, island = islands[place_in(envelope, all[i]).value_or(0)];
            sets_.union_set(cell, members.try_emplace(island, cell).first->second);
        }
    }

    const Orbit& orbit_;
    std::vector<std::size_t> starts_;
    boost::disjoint_sets_with_storage<> sets_;
};

/// Seeks colours for the islands of a still life or an oscillator, such that no colour alone gives birth where the
/// whole does not. Two are not always enough: see Cook, "Still life theory", in New Constructions in Cellular Automata,
/// 2003.
class Colouring {
public:
    Colouring(const RuleTable& rule, const Orbit& orbit) : rule_(rule) {
        Parts parts(orbit);
        std::map<std::size_t, std::size_t> numbers;
        for (auto& [part, cells] : parts.first_phases()) {
            numbers[part] = islands_.size();
            islands_.push_back(std::move(cells));
        }
        gaps_.resize(islands_.size());
        parts.for_each_share([&](const Shares& shares, std::optional<std::size_t> /*child*/) {
            if (shares.size() < 2) return;
            Shares gap;
            for (const auto& [part, bits] : shares) gap[numbers.at(part)] = bits;
            gaps_[gap.rbegin()->first].insert(gap);
        });
    }

    /// The cells of each colour, for the fewest colours that will do. Empty if it is one object.
    std::vector<CellList> find() {
        if (islands_.size() > max_islands) return {};
        for (std::size_t count = 2; count <= std::min(islands_.size(), max_colours); ++count) {
            if (!extend(0, count)) continue;
            std::vector<CellList> parts(count);
            for (std::size_t i = 0; i < islands_.size(); ++i)
                parts[colours_[i]].insert(parts[colours_[i]].end(), islands_[i].begin(), islands_[i].end());
            for (CellList& part : parts) part = in_order(std::move(part));
            return parts;
        }
        return {};
    }

private:
    static constexpr std::size_t max_colours = 7, max_islands = 1000, max_tries = 1'000'000;

    [[nodiscard]] bool stays_dead(const Shares& gap) const {
        std::array<unsigned, max_colours> blocks{};
        for (const auto& [island, bits] : gap) blocks.at(colours_[island]) |= bits;
        return std::ranges::none_of(blocks, [&](unsigned block) { return rule_.lives(block); });
    }

    /// Colours the remaining islands, so that `count` colours are used in the end.
    bool extend(std::size_t used, std::size_t count) {
        const std::size_t island = colours_.size();
        if (island == islands_.size()) return used == count;
        for (std::size_t colour = 0; colour < std::min(used + 1, count) && ++tries_ < max_tries; ++colour) {
            colours_.push_back(colour);
            if (std::ranges::all_of(gaps_[island], [&](const Shares& gap) { return stays_dead(gap); }) &&
                extend(std::max(used, colour + 1), count))
                return true;
            colours_.pop_back();
        }
        return false;
    }

    const RuleTable& rule_;
    std::vector<CellList> islands_;
    std::vector<std::set<Shares>> gaps_;  ///< dead cells between islands, under the last of those
    std::vector<std::size_t> colours_;
    std::size_t tries_ = 0;
};

/// `cells` come back within `period`.
void add_objects(const RuleTable& rule, const CellList& cells, std::uint64_t period, std::vector<std::string>& codes) {
    const Orbit orbit = find_orbit(rule, cells, period).value();  // NOLINT(bugprone-unchecked-optional-access)
    std::string code = apgcode_of(orbit);
    std::vector<CellList> parts;
    // Where there are several ways to split it, the choice must not depend on how it happens to lie.
    if (!orbit.moves() && !Colouring(rule, orbit).find().empty())
        parts = Colouring(rule, find_orbit(rule, cells_of_apgcode(code), period).value_or(orbit)).find();
    if (parts.empty()) codes.push_back(std::move(code));
    for (const CellList& part : parts) add_objects(rule, part, period, codes);
}

}  // namespace

std::vector<std::string> separate(const RuleTable& rule, const Orbit& orbit) {
    Parts parts(orbit);
    parts.join_dependent(rule);
    std::vector<std::string> codes;
    for (const auto& [part, cells] : parts.first_phases()) add_objects(rule, cells, orbit.phases.size(), codes);
    return codes;
}

}  // namespace lockstep::life::analysis
