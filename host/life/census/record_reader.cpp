#include "life/census/record_reader.hpp"

#include "io/error.hpp"
#include "life/census/kernel_parameters.hpp"

#include <algorithm>

namespace lockstep::life::census {
namespace {

void require_of_records(bool condition) {
    if (!condition)
        throw system_failure(
            "the device gave a census's objects in a form that cannot be; run `lockstep selftest` on it");
}

Point unpacked(std::uint32_t place) {
    return {place & kernels::CELL_MASK, place >> kernels::CELL_BITS & kernels::CELL_MASK};
}

bool overlap(const Box& a, const Box& b) {
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

}  // namespace

Box RecordReader::Island::box() const {
    const Box own = analysis::box_of(known->envelope);
    return {own.x0 + origin.x, own.y0 + origin.y, own.x1 + origin.x, own.y1 + origin.y};
}

void RecordReader::begin(runtime::Range soups) {
    constexpr std::size_t max_known = std::size_t{1} << 17;
    for (Known* const known : seen_) known->seen = {};
    seen_.clear();
    dependent_ = {};
    for (auto& kind : known_) {
        if (kind.size() > max_known) kind.clear();
    }
    soups_ = soups;
    soups_read_ = soups_counted_ = 0;
}

void RecordReader::read(std::span<const std::uint32_t> records, const std::function<void(std::uint64_t)>& leave) {
    using namespace kernels;
    while (!records.empty()) {
        const std::uint32_t length = records[RECORD_LENGTH];
        require_of_records(length >= RECORD_HEADER_WORDS && length <= records.size() &&
                           records[RECORD_SOUP] < soups_.count &&
                           records[RECORD_PERIOD] <= CENSUS_ROUND * CENSUS_MAX_PERIOD &&
                           records[RECORD_SETTLED] <= CENSUS_ROUND * CENSUS_MAX_ROUNDS);
        const std::uint64_t number = soups_.first + records[RECORD_SOUP];
        ++soups_read_;
        if (count(records.first(length), number))
            ++soups_counted_;
        else
            leave(number);
        records = records.subspan(length);
    }
}

bool RecordReader::count(std::span<const std::uint32_t> record, std::uint64_t number) {
    using namespace kernels;
    const std::uint32_t period = record[RECORD_PERIOD];
    if (period == 0) return false;
    ships_.clear();
    islands_.clear();
    bool all_independent = true;
    std::uint64_t most_cells = 0;
    for (auto rest = record.subspan(RECORD_HEADER_WORDS); !rest.empty();) {
        const std::size_t cells = rest[ISLAND_CELLS];
        require_of_records(cells != 0 && cells + ISLAND_HEADER_WORDS <= rest.size());
        const bool is_ship = ships_.size() < record[RECORD_SHIPS];
        Known& known = identify(rest.subspan(ISLAND_HEADER_WORDS, cells), is_ship, period);
        // The kernel finds the period by hashes, so each object is checked to have it.
        if (is_ship ? known.apgcodes.empty() : period % known.period != 0) return false;
        all_independent &= !known.apgcodes.empty();
        // A ship may be listed in any phase, and fits a tile.
        most_cells += is_ship ? std::min<std::size_t>(4 * cells, CENSUS_TILE * CENSUS_TILE) : known.cells.size();
        (is_ship ? ships_ : islands_).push_back({&known, unpacked(rest[ISLAND_ORIGIN])});
        rest = rest.subspan(ISLAND_HEADER_WORDS + cells);
    }
    if (recipe_.may_be_notable(record[RECORD_SETTLED], most_cells)) return false;
    if (!all_independent && !count_dependent(period, number)) return false;
    for (const auto* const list : {&ships_, &islands_}) {
        for (const Island& island : *list) {
            if (island.known->seen.count == 0) seen_.push_back(island.known);
            island.known->seen.add(number);
        }
    }
    dependent_.unmeasured.push_back({number, record[RECORD_SETTLED]});
    return true;
}

/// Takes the islands that need others out of `islands_`, with all that are near them, and counts those as clusters.
bool RecordReader::count_dependent(std::uint32_t period, std::uint64_t number) {
    auto taken = std::partition(islands_.begin(), islands_.end(),
                                [](const Island& island) { return !island.known->apgcodes.empty(); });
    std::vector<Point> cells, envelope;
    for (auto next = islands_.end(); next != taken;) {
        const Island& island = *--next;
        std::ranges::copy(analysis::moved(island.known->cells, island.origin), std::back_inserter(cells));
        std::ranges::copy(analysis::moved(island.known->envelope, island.origin), std::back_inserter(envelope));
        const Box near = island.box().grown(2, 2);
        taken =
            std::partition(islands_.begin(), taken, [&](const Island& other) { return !overlap(near, other.box()); });
    }
    islands_.erase(taken, islands_.end());
    Tally found;
    for (const auto& part : analysis::parts_of(analysis::in_order(cells), analysis::in_order(envelope), 2)) {
        const auto cluster = catalogue_.find(part, period);
        if (!cluster || cluster->orbit().moves() || period % cluster->orbit().period() != 0) return false;
        for (const std::string& apgcode : catalogue_.apgcodes(*cluster)) found.objects[apgcode].add(number);
    }
    dependent_.add(found);
    return true;
}

RecordReader::Known& RecordReader::identify(std::span<const std::uint32_t> words, bool is_ship, std::uint32_t longest) {
    using namespace kernels;
    auto& kind = known_.at(is_ship ? 1 : 0);
    const std::string_view key(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    if (const auto found = kind.find(key); found != kind.end()) return found->second;
    Known known{.period = 1};
    for (const std::uint32_t word : words) {
        known.envelope.push_back(unpacked(word));
        if ((word & CELL_ALIVE) != 0) known.cells.push_back(unpacked(word));
    }
    known.cells = analysis::in_order(known.cells);
    known.envelope = analysis::in_order(known.envelope);
    const auto cluster = known.cells.empty()
                             ? std::nullopt
                             : catalogue_.find(known.cells, is_ship ? CENSUS_ROUND * CENSUS_MAX_PERIOD : longest);
    if (cluster && cluster->orbit().moves() == is_ship &&
        (is_ship || analysis::moved(cluster->orbit().envelope(), cluster->corner) == known.envelope)) {
        known.apgcodes = catalogue_.apgcodes(*cluster);
        known.period = static_cast<std::uint32_t>(cluster->orbit().period());
    }
    return kind.emplace(key, std::move(known)).first->second;
}

Tally RecordReader::tally() const {
    Tally all = dependent_;
    all.soups = soups_counted_;
    for (const Known* const known : seen_) {
        for (const std::string& apgcode : known->apgcodes) all.objects[apgcode].add(known->seen);
    }
    return all;
}

}  // namespace lockstep::life::census
