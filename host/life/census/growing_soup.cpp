#include "life/census/growing_soup.hpp"

#include "life/analysis/growth.hpp"
#include "life/analysis/settling.hpp"
#include "life/hashlife/timeline.hpp"

#include <algorithm>

namespace lockstep::life::census {
namespace {

using analysis::CellList;
using hashlife::Timeline;

/// The part of the plane in which apgsearch waits for a cycle: bricks of 28 x 28 cells, less than 120 bricks from the
/// origin on their hexagonal lattice. Its builds for AVX-512 have taller bricks under Conway's rule, and wait longer.
Timeline::Region watched_bricks() {
    constexpr std::int64_t side = 28, radius = 120, courses = 138;
    Timeline::Region region{-courses * side};
    for (std::int64_t course = courses; course >= -courses; --course) {
        Timeline::Columns columns{INT32_MAX, INT32_MIN};
        for (std::int64_t brick = -2 * radius; brick <= 2 * radius; ++brick) {
            const std::int64_t x = brick * side - course * side / 2;
            if (brick * brick - brick * course + course * course < radius * radius)
                columns = {std::min(columns.first, x), x + side - 1};
        }
        region.rows.insert(region.rows.end(), side, columns);
    }
    return region;
}

class GrowingSoup {
public:
    GrowingSoup(hashlife::HashLife& life, analysis::Catalogue& catalogue, const Cells& soup,
                const runtime::Progress& progress)
        : life_(life), catalogue_(catalogue), soup_(soup), progress_(progress), whole_(life, 1, 10, progress),
          near_(life, 0, 11, progress), far_(life, analysis::growth_stride_log, analysis::growth_span_log, progress) {
        whole_.start(soup);
    }

    /// A count is taken again, later and from a longer envelope, while some cluster has no name. Conway's rule has
    /// no common irregular growth, so there a `zz_` class is at first doubted too.
    std::optional<ObjectCounts> count(bool is_conway) {
        std::uint64_t span = wait_for_steady_population();
        if (span == 0 && !has_exploded_) span = wait_for_cycle();
        for (unsigned attempt = 0; !has_exploded_; ++attempt) {
            ObjectCounts counts = count_clusters(span, attempt == 0 ? 1024 : analysis::Bounds::max_period);
            const bool all_named = counts.erase("") == 0;
            const std::string last = counts.empty() ? "" : counts.rbegin()->first;
            const bool is_doubted = is_conway && attempt < 3 && last.starts_with("zz_");
            if (has_exploded_) break;
            if ((all_named && !is_doubted) || attempt == 5)
                return analysis::starts_as_growth_code(last) ? std::optional(std::move(counts)) : std::nullopt;
            const std::uint64_t pause = std::uint64_t{120} << 2 * attempt;
            generation_ += pause;
            span = std::min<std::uint64_t>(8 * pause, 7680);
        }
        return std::nullopt;
    }

private:
    static constexpr analysis::Bounds bounds{.work = std::uint64_t{1} << 27};
    static constexpr std::uint64_t standard_span = 1280;

    std::uint64_t population_after(std::uint64_t generations) {
        const std::uint64_t population = whole_.at(generation_ += generations);
        has_exploded_ |= population > bounds.population;
        return population;
    }

    /// Looks at the population a thousand times, at intervals that grow, and that alternate while it changes. Returns
    /// the interval at which it has stayed the same for long enough, or 0.
    std::uint64_t wait_for_steady_population() {
        std::uint64_t interval = 12, before = 0;
        for (int look = 0, steady = 0; look < 1000 && !has_exploded_; ++look) {
            if (look == 400 || look == 500 || look == 600) interval = 6 * (look / 100 - 1);
            const std::uint64_t population = population_after(interval);
            steady = population == before ? steady + 1 : 0;
            if (steady == 0) interval ^= 4;
            if (steady == std::clamp(10 + 5 * (look / 20), 15, 30)) return interval;
            before = population;
        }
        return 0;
    }

    /// Looks at the watched bricks every 30 generations until they repeat. Returns the generations to trace.
    std::uint64_t wait_for_cycle() {
        static const Timeline::Region watched = watched_bricks();
        Timeline digests(life_, 1, 10, progress_, &watched);
        digests.start(soup_);
        std::unordered_map<std::uint64_t, std::uint64_t> seen;
        for (int look = 0; look < 4000 && !has_exploded_; ++look) {
            const std::uint64_t population = population_after(30);
            const auto [earlier, is_new] = seen.try_emplace(digests.at(generation_), generation_);
            if (is_new) continue;
            const std::uint64_t period = generation_ - earlier->second;
            for (int turn = 0; turn < 20; ++turn) {
                if (population_after(period) != population) return std::max(period, standard_span);
            }
            return period;
        }
        generation_ += standard_span;
        return standard_span;
    }

    /// Runs `span` generations, and names the clusters of their envelope. A cluster without a name counts under "".
    ObjectCounts count_clusters(std::uint64_t span, std::uint64_t longest_period) {
        const auto start = whole_.cells(generation_, bounds.population);
        if (has_exploded_ = !start; !start) return {};
        analysis::SerialPlane plane(catalogue_.rule(), analysis::list_of(*start));
        for (; plane.generation() < span; plane.step()) {
            if (has_exploded_ = work_ + plane.work() > bounds.work; has_exploded_) return {};
            if (plane.generation() % 32 == 0) progress_.report(0);
        }
        generation_ += span;
        work_ += plane.work();
        // Cells at opposite corners of a block can affect each other only if those two give birth.
        const bool corners = catalogue_.rule().lives(0401);
        ObjectCounts counts;
        for (const CellList& part : analysis::parts_of(plane.cells(), plane.envelope(), 2, corners)) {
            progress_.report(0);
            if (has_exploded_ = work_ > bounds.work; has_exploded_) break;
            if (const auto known = names_.find(analysis::at_origin(part)); known != names_.end()) {
                ++counts[known->second];
            } else if (const auto cluster = catalogue_.find(part, longest_period)) {
                for (const std::string& apgcode : catalogue_.apgcodes(*cluster)) ++counts[apgcode];
            } else {
                work_ += part.size() * longest_period;
                ++counts[name_growth(part)];
            }
        }
        return counts;
    }

    std::string name_growth(const CellList& part) {
        const Cells cells = analysis::cells_of(analysis::at_origin(part));
        near_.start(cells);
        far_.start(cells);
        auto code = analysis::linear_growth_code([&](std::uint64_t generation) { return near_.at(generation); });
        if (!code)
            code = analysis::irregular_growth_code([&](std::uint64_t generation) { return far_.at(generation); });
        for (unsigned symmetry = 0; code && symmetry < 8; ++symmetry) names_[analysis::turned(part, symmetry)] = *code;
        return code.value_or("");
    }

    hashlife::HashLife& life_;
    analysis::Catalogue& catalogue_;
    const Cells& soup_;
    const runtime::Progress& progress_;
    Timeline whole_;       ///< the soup's population in even generations
    Timeline near_, far_;  ///< a cluster's, for its `yl` and its `zz_` code
    std::unordered_map<CellList, std::string, analysis::CellListHash> names_;  ///< of the clusters that grow
    std::uint64_t generation_ = 0, work_ = 0;
    bool has_exploded_ = false;
};

}  // namespace

std::optional<ObjectCounts> count_growing_soup(hashlife::HashLife& life, analysis::Catalogue& catalogue,
                                               const Rule& rule, const Cells& soup, const runtime::Progress& progress) {
    return GrowingSoup(life, catalogue, soup, progress).count(rule.name == "B3/S23");
}

}  // namespace lockstep::life::census
