// Every table is summed down the columns, so the taps need only make up the differences between the weights of one row
// and the next: the neighbourhood's upper and lower edges. A straight run of equal differences is two taps, in the
// table that is also summed along that run.

#include "life/engines/taps.hpp"

#include "life/engines/kernel_parameters.hpp"

#include <map>
#include <tuple>

namespace lockstep::life {
namespace {

/// The differences that no tap stands for yet.
class WeightEdges {
public:
    WeightEdges(const LargerThanLife& rule, bool upside_down)
        : range_(rule.range), differences_(std::size_t(2 * range_ + 2) * (2 * range_ + 1)) {
        for (int dy = -range_; dy <= range_; ++dy) {
            for (int dx = -range_; dx <= range_; ++dx) {
                const int weight = rule.weight(dx == 0 && dy == 0 ? 1 : dx, upside_down ? -dy : dy);
                at(dx, dy) += weight;
                at(dx, dy - 1) -= weight;
            }
        }
    }

    /// Takes the longest run from each difference in turn.
    std::vector<Tap> cover(int tables) {
        std::map<std::tuple<int, int, int>, int> weights;
        for (int dy = -range_ - 1; dy <= range_; ++dy) {
            for (int dx = -range_; dx <= range_; ++dx) {
                const int weight = at(dx, dy);
                if (weight == 0) continue;
                int best = 0;
                for (int table = 1; table < tables; ++table)
                    best = run(table, dx, dy) > run(best, dx, dy) ? table : best;
                const auto [east, south] = step_of(best);
                const int length = run(best, dx, dy);
                for (int i = 0; i < length; ++i) at(dx + i * east, dy + i * south) = 0;
                weights[{best, dy - south, dx - east}] -= weight;
                weights[{best, dy + (length - 1) * south, dx + (length - 1) * east}] += weight;
            }
        }
        std::vector<Tap> taps;
        for (const auto& [place, weight] : weights) {
            if (const auto [table, dy, dx] = place; weight != 0) taps.push_back({table, dx, dy, weight});
        }
        return taps;
    }

private:
    static std::pair<int, int> step_of(int table) {
        return table == 0 ? std::pair(1, 0) : std::pair(TABLE_SLOPE(table), 1);
    }

    int& at(int dx, int dy) { return differences_[(dy + range_ + 1) * (2 * range_ + 1) + dx + range_]; }

    int run(int table, int dx, int dy) {
        const auto [east, south] = step_of(table);
        int length = 0;
        for (int x = dx, y = dy; std::abs(x) <= range_ && y <= range_ && at(x, y) == at(dx, dy); x += east, y += south)
            ++length;
        return length;
    }

    int range_;
    std::vector<int> differences_;
};

}  // namespace

Taps::Taps(const LargerThanLife& rule) : middle_excess(rule.weight(1, 0) - rule.weight(0, 0)) {
    constexpr std::size_t taps_as_dear_as_a_table = 6;
    for (int tried = 1; tried <= MAX_TABLES; ++tried) {
        if (tried > 1 && size() <= taps_as_dear_as_a_table * (tried - tables)) break;
        std::array<std::vector<Tap>, 2> found{WeightEdges(rule, false).cover(tried)};
        if (rule.is_triangular) found[1] = WeightEdges(rule, true).cover(tried);
        if (tried > 1 && found[0].size() + found[1].size() + taps_as_dear_as_a_table * (tried - tables) >= size())
            continue;
        lists = std::move(found);
        tables = tried;
    }
}

}  // namespace lockstep::life
