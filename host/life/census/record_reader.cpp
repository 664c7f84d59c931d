#include "life/census/record_reader.hpp"

#include "life/census/kernel_parameters.hpp"
#include "lockstep/error.hpp"

namespace lockstep::life::census {
namespace {

void require_of_records(bool condition) {
    if (!condition)
        throw SystemError("the device gave a census's objects in a form that cannot be; run `lockstep selftest` on it");
}

}  // namespace

void RecordReader::begin(runtime::Range soups) {
    constexpr std::size_t max_known = std::size_t{1} << 19;
    for (Known* const cluster : seen_) cluster->seen = {};
    seen_.clear();
    if (known_.size() > max_known) known_.clear();
    soups_ = soups;
    soups_read_ = soups_counted_ = 0;
}

void RecordReader::read(std::span<const std::uint32_t> records, const std::function<void(std::uint64_t)>& leave) {
    using namespace kernels;
    while (!records.empty()) {
        const std::uint32_t length = records[RECORD_LENGTH];
        require_of_records(length >= RECORD_HEADER_WORDS && length <= records.size() &&
                           records[RECORD_SOUP] < soups_.count &&
                           records[RECORD_PERIOD] <= CENSUS_ROUND * CENSUS_MAX_PERIOD);
        const std::uint64_t number = soups_.first + records[RECORD_SOUP];
        ++soups_read_;
        if (count(records.first(length), number))
            ++soups_counted_;
        else
            leave(number);
        records = records.subspan(length);
    }
}

/// The kernel finds a period by hashes, so each cluster is checked to have it.
bool RecordReader::count(std::span<const std::uint32_t> record, std::uint64_t number) {
    using namespace kernels;
    const std::uint32_t period = record[RECORD_PERIOD], ships = record[RECORD_SHIPS];
    if (period == 0) return false;
    in_soup_.clear();
    for (auto rest = record.subspan(RECORD_HEADER_WORDS); !rest.empty(); rest = rest.subspan(1 + rest[0])) {
        require_of_records(rest[0] < rest.size());
        const bool is_ship = in_soup_.size() < ships;
        Known* const cluster = identify(rest.subspan(1, rest[0]), is_ship ? CENSUS_ROUND * CENSUS_MAX_PERIOD : period);
        if (cluster == nullptr || cluster->moves != is_ship || (!is_ship && period % cluster->period != 0))
            return false;
        in_soup_.push_back(cluster);
    }
    for (Known* const cluster : in_soup_) {
        auto& [count, first_soup] = cluster->seen;
        if (count == 0) seen_.push_back(cluster);
        first_soup = count++ == 0 ? number : std::min(first_soup, number);
    }
    return true;
}

RecordReader::Known* RecordReader::identify(std::span<const std::uint32_t> cells, std::uint32_t longest) {
    const std::string_view key(reinterpret_cast<const char*>(cells.data()), cells.size_bytes());
    if (const auto found = known_.find(key); found != known_.end()) return &found->second;
    std::vector<Point> points;
    for (const std::uint32_t cell : cells) points.push_back({cell & 0xffff, cell >> 16});
    const auto cluster = points.empty() ? std::nullopt : catalogue_.find(analysis::in_order(points), longest);
    if (!cluster) return nullptr;
    const auto period = static_cast<std::uint32_t>(cluster->orbit().period());
    return &known_.emplace(key, Known{catalogue_.apgcodes(*cluster), period, cluster->orbit().moves()}).first->second;
}

Tally RecordReader::tally() const {
    Tally all{soups_counted_};
    for (const Known* const cluster : seen_) {
        for (const std::string& apgcode : cluster->apgcodes) all.add(apgcode, cluster->seen);
    }
    return all;
}

}  // namespace lockstep::life::census
