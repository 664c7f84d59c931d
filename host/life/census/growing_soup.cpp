#include "life/census/growing_soup.hpp"

#include "life/algorithm.hpp"
#include "life/analysis/growth.hpp"
#include "life/analysis/settling.hpp"
#include "life/hashlife/timeline.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace lockstep::life::census {
namespace {

using analysis::CellList;
using hashlife::Timeline;

/// apgsearch keeps the plane in square bricks, and shifts each course by half a brick. Its builds for AVX-512 have
/// taller ones under Conway's rule, and so count a growing soup otherwise.
constexpr std::int64_t brick_side = 28;

Point brick_of(Point cell) {
    const auto bricks = [](std::int64_t cells) { return (cells - (cells < 0 ? brick_side - 1 : 0)) / brick_side; };
    return {bricks(cell.x - bricks(cell.y) * brick_side / 2), bricks(cell.y)};
}

/// The envelope without its part in bricks that are now empty, where only a ship's trail would join far clusters.
CellList without_trails(CellList envelope, const CellList& cells) {
    std::unordered_set<Point, PointHash> occupied;
    for (const Point cell : cells) occupied.insert(brick_of(cell));
    std::erase_if(envelope, [&](Point cell) { return !occupied.contains(brick_of(cell)); });
    return envelope;
}

/// apgsearch waits for a cycle only in the bricks that are less than 120 from the origin, on their hexagonal lattice.
bool is_watched(Point brick) {
    return brick.x * brick.x + brick.x * brick.y + brick.y * brick.y < std::int64_t{120} * 120;
}

/// The number by which apgsearch orders the states of the watched bricks.
std::uint64_t rank_of(const Cells& cells) {
    std::unordered_map<Point, std::array<std::uint32_t, brick_side>, PointHash> bricks;
    cells.for_each([&](Point cell, unsigned /*state*/) {
        const Point brick = brick_of(cell);
        const std::int64_t x = cell.x - brick.x * brick_side - brick.y * brick_side / 2;
        if (is_watched(brick)) bricks[brick].at(cell.y - brick.y * brick_side) |= 4U << x;
    });
    std::uint64_t rank = 0;
    for (const auto& [brick, rows] : bricks) {
        constexpr std::uint64_t middle = std::uint64_t{1} << 31;
        std::uint32_t own = 0, factor = 2;
        for (const std::uint32_t row : rows) own = own * (own + 77'232'917) + factor++ * row;
        rank += own * (((middle - brick.y) << 32 | (middle + brick.x)) ^ 3'141'592'653'589'793);
    }
    return rank;
}

Timeline::Region watched_bricks() {
    constexpr std::int64_t reach = 138;
    Timeline::Region region{-reach * brick_side};
    for (std::int64_t y = -reach; y <= reach; ++y) {
        Timeline::Columns columns{INT32_MAX, INT32_MIN};
        for (std::int64_t x = -reach; x <= reach; ++x) {
            const std::int64_t west = x * brick_side + y * brick_side / 2;
            if (is_watched({x, y})) columns = {std::min(columns.first, west), west + brick_side - 1};
        }
        region.rows.insert(region.rows.end(), brick_side, columns);
    }
    return region;
}

/// Finds the `yl` or `zz_` codes of clusters, which share what HashLife learns.
class GrowthNamer {
public:
    GrowthNamer(hashlife::HashLife& life, int stride_log, const runtime::Progress& progress)
        : near_(life, 0, 11, progress), far_(life, stride_log, stride_log + analysis::growth_samples_log, progress),
          stride_log_(stride_log) {}

    /// Empty if the cluster does not grow.
    std::string code_of(const Cells& cluster) {
        near_.start(cluster);
        far_.start(cluster);
        if (auto code = analysis::linear_growth_code([&](std::uint64_t at) { return near_.at(at); })) return *code;
        return analysis::irregular_growth_code([&](std::uint64_t at) { return far_.at(at); }, stride_log_).value_or("");
    }

private:
    Timeline near_, far_;
    int stride_log_;
};

class GrowingSoup {
public:
    GrowingSoup(hashlife::HashLife& life, analysis::Catalogue& catalogue, const Rule& rule, const Cells& soup,
                const runtime::Progress& progress)
        : life_(life), catalogue_(catalogue), rule_(rule), soup_(soup), progress_(progress),
          whole_(life, 1, 8, progress), namer_(std::in_place, life, analysis::growth_stride_log, progress) {
        whole_.start(soup);
    }

    /// A count is taken again, later and from a longer envelope, while some cluster has no name. Conway's rule has
    /// no common irregular growth, so there a `zz_` class is at first doubted too.
    Growth count() {
        std::uint64_t span = wait_for_steady_population();
        if (span == 0 && !has_exploded_) span = wait_for_cycle();
        for (unsigned attempt = 0; !has_exploded_; ++attempt) {
            ObjectCounts counts = count_clusters(span, attempt == 0 ? 1024 : analysis::Bounds::max_period);
            const bool all_named = counts.erase("") == 0;
            const std::string last = counts.empty() ? "" : counts.rbegin()->first;
            const bool is_doubted = rule_.name == "B3/S23" && attempt < 3 && last.starts_with("zz_");
            if (has_exploded_) break;
            if ((all_named && !is_doubted) || attempt == 5)
                return {false, analysis::starts_as_growth_code(last) ? std::move(counts) : ObjectCounts()};
            const std::uint64_t pause = std::uint64_t{120} << 2 * attempt;
            generation_ += pause;
            span = std::min<std::uint64_t>(8 * pause, 7680);
        }
        return {.explodes = true};
    }

private:
    static constexpr analysis::Bounds bounds{.work = std::uint64_t{1} << 27};
    static constexpr std::uint64_t standard_span = 1280, between_looks = 30;

    /// A blob that spreads gains cells far sooner than puffers or replicators do.
    std::uint64_t population_after(std::uint64_t generations) {
        const std::uint64_t population = whole_.at(generation_ += generations);
        has_exploded_ |= population > std::min(bounds.population, 20'000 + 8 * generation_);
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

    std::uint64_t rank_at(std::uint64_t generation) {
        const auto [known, is_new] = ranks_.try_emplace(generation);
        if (!is_new) return known->second;
        const Cells cells = whole_.cells(generation, bounds.population).value_or(Cells());
        work_ += cells.population();
        return known->second = rank_of(cells);
    }

    /// The search for a cycle forgets a state when one of lower rank follows: see Nivasch, "Cycle detection using a
    /// stack", Information Processing Letters 90 (2004).
    bool is_remembered(std::uint64_t earlier) {
        for (std::uint64_t later = earlier + between_looks; later < generation_; later += between_looks) {
            if (has_exploded_ |= work_ > bounds.work; has_exploded_ || rank_at(later) < rank_at(earlier)) return false;
        }
        return true;
    }

    /// Looks at the watched bricks until they repeat. Returns the generations to trace.
    std::uint64_t wait_for_cycle() {
        static const Timeline::Region watched = watched_bricks();
        Timeline digests(life_, 1, 10, progress_, &watched);
        digests.start(soup_);
        std::unordered_map<std::uint64_t, std::uint64_t> seen;
        for (int look = 0; look < 4000 && !has_exploded_; ++look) {
            population_after(between_looks);
            const std::uint64_t earlier = std::exchange(seen[digests.at(generation_)], generation_);
            if (earlier == 0 || !is_remembered(earlier)) continue;
            std::uint64_t period = generation_ - earlier;
            // apgsearch takes equal ranks for equal states. The last few cells to change at an edge can fool it.
            for (std::uint64_t back = std::min(look - 1, 16); back > 0; --back) {
                const std::uint64_t sooner = generation_ - back * between_looks;
                if (rank_at(sooner) != rank_at(sooner - between_looks)) continue;
                generation_ = sooner;
                period = between_looks;
                break;
            }
            const std::uint64_t population = whole_.at(generation_);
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
        const CellList cells = plane.cells();
        const CellList envelope = rule_.counts ? without_trails(plane.envelope(), cells) : plane.envelope();
        ObjectCounts counts;
        for (const CellList& part : analysis::parts_of(cells, envelope, 2, corners)) {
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

    /// Once the memory is full, the remaining clusters get half as much again, and a sixteenth of the generations.
    std::string name_growth(const CellList& part) {
        const Cells cells = analysis::cells_of(analysis::at_origin(part));
        std::string code;
        try {
            code = namer_->code_of(cells);  // NOLINT(bugprone-unchecked-optional-access)
        } catch (const OutOfNodes&) {
            if (spare_) throw;
            spare_.emplace(rule_, life_.forest().store.max_bytes() / 2);
            code = namer_.emplace(*spare_, analysis::growth_stride_log - 4, progress_).code_of(cells);
        }
        for (unsigned symmetry = 0; !code.empty() && symmetry < 8; ++symmetry)
            names_[analysis::turned(part, symmetry)] = code;
        return code;
    }

    hashlife::HashLife& life_;
    analysis::Catalogue& catalogue_;
    const Rule& rule_;
    const Cells& soup_;
    const runtime::Progress& progress_;
    Timeline whole_;  ///< the soup's population in even generations
    std::optional<hashlife::HashLife> spare_;
    std::optional<GrowthNamer> namer_;
    std::unordered_map<CellList, std::string, analysis::CellListHash> names_;  ///< of the clusters that grow
    std::unordered_map<std::uint64_t, std::uint64_t> ranks_;                   ///< by generation
    std::uint64_t generation_ = 0, work_ = 0;
    bool has_exploded_ = false;
};

}  // namespace

Growth count_growing_soup(hashlife::HashLife& life, analysis::Catalogue& catalogue, const Rule& rule, const Cells& soup,
                          const runtime::Progress& progress) {
    return GrowingSoup(life, catalogue, rule, soup, progress).count();
}

}  // namespace lockstep::life::census
