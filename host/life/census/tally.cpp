#include "life/census/tally.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::life::census {

void Tally::add(const std::string& apgcode, Count more) {
    Count& own = objects.try_emplace(apgcode, Count{0, more.first_soup}).first->second;
    own = {own.count + more.count, std::min(own.first_soup, more.first_soup)};
}

void Tally::add(const Tally& other) {
    soups += other.soups;
    left_to_host += other.left_to_host;
    for (const auto& [apgcode, more] : other.objects) add(apgcode, more);
    for (const std::uint64_t soup : other.unresolved)
        unresolved.insert(std::ranges::upper_bound(unresolved, soup), soup);
}

std::uint64_t Tally::total() const {
    std::uint64_t all = 0;
    for (const auto& [apgcode, own] : objects) all += own.count;
    return all;
}

std::vector<Tally::Row> Tally::rows() const {
    std::vector<Row> list;
    list.reserve(objects.size());
    for (const auto& [apgcode, own] : objects) list.push_back({apgcode, own.count, own.first_soup});
    std::ranges::stable_sort(list, std::greater(), &Row::count);
    return list;
}

std::string Tally::difference(const Tally& reference) const {
    const auto describe = [](const Tally& tally, const std::string& apgcode) -> std::string {
        const auto found = tally.objects.find(apgcode);
        if (found == tally.objects.end()) return "none";
        return fmt::format("{} from soup {} on", found->second.count, found->second.first_soup);
    };
    for (const Tally* either : {this, &reference}) {
        for (const auto& [apgcode, own] : either->objects) {
            const std::string got = describe(*this, apgcode), expected = describe(reference, apgcode);
            if (got != expected)
                return fmt::format("of {} there are {}, and the reference has {}", apgcode, got, expected);
        }
    }
    return soups == reference.soups && unresolved == reference.unresolved ? "" : "the unresolved soups differ";
}

std::string Tally::conflict(const Tally& part, const std::function<bool(std::uint64_t soup)>& in_part) const {
    if (part.soups == soups) return difference(part);
    for (const auto& [apgcode, some] : part.objects) {
        const auto all = objects.find(apgcode);
        if (all == objects.end() || all->second.count < some.count || all->second.first_soup > some.first_soup)
            return fmt::format("of {} there are not the {} from soup {} on", apgcode, some.count, some.first_soup);
    }
    for (const auto& [apgcode, all] : objects) {
        const auto some = part.objects.find(apgcode);
        if (in_part(all.first_soup) && (some == part.objects.end() || some->second.first_soup != all.first_soup))
            return fmt::format("{} is from soup {}, which leaves none", apgcode, all.first_soup);
    }
    std::vector<std::uint64_t> unresolved_in_part;
    std::ranges::copy_if(unresolved, std::back_inserter(unresolved_in_part), in_part);
    return unresolved_in_part == part.unresolved ? "" : "the unresolved soups differ";
}

}  // namespace lockstep::life::census
