#include "life/census/tally.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::life::census {
namespace {

using InPart = std::function<bool(std::uint64_t soup)>;

std::string difference_of_counts(const Tally::Counts& counts, const Tally::Counts& reference, std::size_t samples) {
    const auto describe = [&](const Tally::Counts& either, const std::string& apgcode) -> std::string {
        const auto found = either.find(apgcode);
        if (found == either.end()) return "none";
        const auto& soups = found->second.samples;
        return fmt::format(
            "{} from soup {} on", found->second.count,
            fmt::join(soups.begin(), soups.begin() + std::min<std::ptrdiff_t>(samples, std::ssize(soups)), ", "));
    };
    for (const Tally::Counts* either : {&counts, &reference}) {
        for (const auto& [apgcode, own] : *either) {
            const std::string got = describe(counts, apgcode), expected = describe(reference, apgcode);
            if (got != expected)
                return fmt::format("of {} there are {}, and the reference has {}", apgcode, got, expected);
        }
    }
    return "";
}

/// Names a sample that the part should have, and has not.
std::string false_sample(const Tally::Counts& whole, const Tally::Counts& part, const InPart& in_part) {
    for (const auto& [apgcode, all] : whole) {
        const auto some = part.find(apgcode);
        for (const std::uint64_t soup : all.samples) {
            if (!in_part(soup)) continue;
            if (some != part.end()) {
                const auto& listed = some->second.samples;
                if (std::ranges::binary_search(listed, soup)) continue;
                if (listed.size() == Tally::most_samples && soup > listed.back()) continue;
            }
            return fmt::format("{} is from soup {}, which leaves none", apgcode, soup);
        }
    }
    return "";
}

}  // namespace

void Tally::Count::add(const Count& other) {
    count += other.count;
    for (const std::uint64_t soup : other.samples) add_sample(soup);
}

void Tally::Count::add_sample(std::uint64_t soup) {
    const auto place = std::ranges::lower_bound(samples, soup);
    if (place == samples.end() || *place != soup) samples.insert(place, soup);
    if (samples.size() > most_samples) samples.pop_back();
}

void Tally::add(const Tally& other) {
    soups += other.soups;
    left_to_host += other.left_to_host;
    for (const auto& [apgcode, more] : other.objects) objects[apgcode].add(more);
    for (const auto& [name, more] : other.notable) notable[name].add(more);
    for (const std::uint64_t soup : other.unresolved)
        unresolved.insert(std::ranges::upper_bound(unresolved, soup), soup);
    for (const Lifespan& lifespan : other.longest) add_lifespan(lifespan);
    std::ranges::copy_if(other.unmeasured, std::back_inserter(unmeasured),
                         [&](const Lifespan& at_most) { return would_list(at_most); });
}

bool Tally::would_list(const Lifespan& lifespan) const {
    return longest.size() < most_lifespans || lifespan.outlasts(longest.back());
}

void Tally::add_lifespan(const Lifespan& lifespan) {
    longest.insert(std::ranges::upper_bound(longest, lifespan, &Lifespan::outlasts), lifespan);
    if (longest.size() > most_lifespans) longest.pop_back();
}

std::uint64_t Tally::total() const {
    std::uint64_t all = 0;
    for (const auto& [apgcode, own] : objects) all += own.count;
    return all;
}

std::vector<Tally::Row> Tally::rows() const {
    std::vector<Row> list;
    list.reserve(objects.size());
    for (const auto& [apgcode, own] : objects) list.push_back({apgcode, own.count, own.samples.front()});
    std::ranges::stable_sort(list, std::greater(), &Row::count);
    return list;
}

std::string Tally::difference(const Tally& reference) const {
    for (const auto counts : {&Tally::objects, &Tally::notable}) {
        if (std::string found = difference_of_counts(this->*counts, reference.*counts, most_samples); !found.empty())
            return found;
    }
    if (soups != reference.soups || unresolved != reference.unresolved) return "the unresolved soups differ";
    return longest == reference.longest ? "" : "the longest-lived soups differ";
}

std::string Tally::conflict(const Tally& part, const InPart& in_part) const {
    if (part.soups == soups) {
        if (std::string found = difference_of_counts(objects, part.objects, 1); !found.empty()) return found;
    }
    for (const auto& [apgcode, some] : part.objects) {
        const auto all = objects.find(apgcode);
        if (all == objects.end() || all->second.count < some.count || all->second.samples[0] > some.samples[0])
            return fmt::format("of {} there are not the {} from soup {} on", apgcode, some.count, some.samples[0]);
    }
    for (const auto counts : {&Tally::objects, &Tally::notable}) {
        if (std::string found = false_sample(this->*counts, part.*counts, in_part); !found.empty()) return found;
    }
    for (const Lifespan& own : longest) {
        if (in_part(own.soup) && part.would_list(own) && std::ranges::count(part.longest, own) == 0)
            return fmt::format("soup {} does not last {} generations", own.soup, own.generations);
    }
    std::vector<std::uint64_t> unresolved_in_part;
    std::ranges::copy_if(unresolved, std::back_inserter(unresolved_in_part), in_part);
    return unresolved_in_part == part.unresolved ? "" : "the unresolved soups differ";
}

}  // namespace lockstep::life::census
