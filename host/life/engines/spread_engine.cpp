// A grid in strips, one for each member of a crew. The members trade halos among themselves; this only gives the
// orders.

#include "life/engines/strip_task.hpp"
#include "lockstep/error.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/crew/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace lockstep::life {
namespace {

using Order = StripTask::Order;
using Orders = std::vector<std::optional<Order>>;

/// Of a part that is fetched at a time.
constexpr std::int64_t most_cells = std::int64_t{1} << 25;

class SpreadEngine final : public Engine, private CellSource {
public:
    SpreadEngine(const Pattern& pattern, const std::optional<Soup>& soup, const runtime::Execution& execution)
        : arena_(Arena::of(pattern.universe.grid)), states_(pattern.universe.rule.states),
          setup_(pattern.universe.name()), team_(execution, setup_),
          strips_(std::clamp<std::size_t>(arena_.grid.height / Slab::ghost, 1, team_.crew().members.size())),
          pacer_((std::uint64_t{1} << 28) / (arena_.grid.width * arena_.grid.height),
                 std::uint64_t{256} * Slab::ghost) {
        cut_strips();
        Orders orders;
        for (const Strip& strip : strips_)
            orders.emplace_back(Order{.kind = Order::Kind::load,
                                      .strip = strip,
                                      .soup = soup,
                                      .cells = pattern.cells.tiles_meeting(box_of(strip))});
        team_.each(std::move(orders));
    }

    std::uint64_t advance(std::uint64_t most) override {
        const std::uint64_t generations = std::min(most, runtime::round_up(pacer_.size(), strips_.front().depth));
        const runtime::ComputeClock clock(nullptr, &team_.crew());
        team_.each(to_all({Order::Kind::advance, generations}));
        pacer_.record(generations, clock.seconds());
        for (std::size_t i = 0; i < strips_.size(); ++i)
            team_.crew().members[i].work += static_cast<double>(generations * strips_[i].rows * arena_.grid.width);
        return generations;
    }

    [[nodiscard]] Cells cells() const override {
        Cells all(states_);
        for_each_part(arena_.box, [&](const Cells& part) { all.add(part); });
        return all;
    }

    [[nodiscard]] Census census() const override {
        Census all;
        for (const auto& reply : team_.each(to_all({Order::Kind::count}))) {
            if (const auto& [population, box] = reply->census; box)
                all = {all.population + population, box->joined(all.box.value_or(*box))};
        }
        return all;
    }

    [[nodiscard]] const CellSource* parts() const override { return this; }

private:
    [[nodiscard]] std::optional<Box> box() const override { return census().box; }

    void for_each_part(const Box& wanted, const Visit& visit) const override {
        const std::int64_t step = std::max<std::int64_t>(most_cells / arena_.grid.width, 1);
        for (std::size_t i = 0; i < strips_.size(); ++i) {
            const Box own = box_of(strips_[i]);
            for (std::int64_t y = std::max(own.y0, wanted.y0), last = std::min(own.y1, wanted.y1); y <= last;
                 y += step) {
                Orders orders(i + 1);
                orders[i] = {.kind = Order::Kind::fetch, .box = {own.x0, y, own.x1, std::min(y + step - 1, last)}};
                visit(team_.each(std::move(orders))[i]->cells);
            }
        }
    }

    [[nodiscard]] Box box_of(const Strip& strip) const { return arena_.rows(strip.first_row, strip.rows); }
    [[nodiscard]] Orders to_all(const Order& order) const { return {strips_.size(), order}; }

    /// Devices of one model get equal shares, whatever the noise in their measurements.
    std::vector<double> speeds() {
        const std::span members = std::span(team_.crew().members).first(strips_.size());
        std::map<std::string, double> best;
        for (const auto& member : members) best[member.model] = 1;
        if (best.size() > 1) {
            const auto replies = team_.each(to_all({Order::Kind::measure}));
            for (std::size_t i = 0; i < members.size(); ++i)
                best[members[i].model] = std::max(best[members[i].model], replies[i]->rate);
        }
        std::vector<double> result;
        for (const auto& member : members) result.push_back(best[member.model]);
        return result;
    }

    /// Each strip is as high as the deepest halo, and the other rows go by speed.
    void cut_strips() {
        std::int32_t depth = Slab::ghost;
        for (const auto& reply : team_.each(to_all({Order::Kind::tell_depth}))) depth = std::min(depth, reply->depth);
        std::vector<double> ends = speeds();
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        const std::size_t count = strips_.size();
        const auto spare = static_cast<double>(arena_.grid.height - Slab::ghost * std::ssize(strips_));
        std::int64_t row = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const auto end =
                static_cast<std::int64_t>(Slab::ghost * static_cast<double>(i + 1) + spare * (ends[i] / ends.back()));
            strips_[i] = {.first_row = row, .rows = end - row, .depth = depth};
            const bool wraps = count > 1 && !arena_.dead_top;
            if (i > 0 || wraps) strips_[i].above = (i + count - 1) % count;
            if (i + 1 < count || wraps) strips_[i].below = (i + 1) % count;
            row = end;
        }
    }

    Arena arena_;
    unsigned states_;
    std::string setup_;
    mutable runtime::Team<StripTask> team_;
    std::vector<Strip> strips_;
    runtime::Pacer pacer_;  ///< of generations
};

}  // namespace

std::unique_ptr<Engine> make_spread_engine(const Pattern& pattern, const std::optional<Soup>& soup,
                                           const runtime::Execution& execution) {
    const Grid& grid = pattern.universe.grid;
    if (execution.device == nullptr || !grid.is_finite() || !grid.is_plain()) {
        throw InputError(
            fmt::format("Life {} cannot be split; use one device, or a --grid WxH whose edges wrap or are dead",
                        execution.device == nullptr ? "by the serial reference"
                        : grid.is_plane()           ? "on the unbounded plane"
                                                    : "on the grid " + grid.suffix()));
    }
    return std::make_unique<SpreadEngine>(pattern, soup, execution);
}

}  // namespace lockstep::life
