#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace lockstep::life::census {

/// Which soups there are: soup k is the SHA-256 of `seed` followed by k in decimal.
struct Soups {
    static constexpr std::size_t max_seed_length = 200;

    std::string seed;
    std::string rule = "B3/S23";
    std::string symmetry = "C1";

    bool operator==(const Soups&) const = default;
    void serialize(auto& archive) { archive(seed, rule, symmetry); }
};

/// What some soups have left. Adding tallies gives the same in any order.
struct Tally {
    struct Count {
        std::uint64_t count = 0;
        std::uint64_t first_soup = 0;

        bool operator==(const Count&) const = default;
    };
    struct Row {
        std::string apgcode;
        std::uint64_t count = 0, first_soup = 0;
    };

    std::uint64_t soups = 0;
    std::map<std::string, Count> objects;   ///< by apgcode
    std::vector<std::uint64_t> unresolved;  ///< the soups that did not settle, in order; none of their objects counts
    std::uint64_t left_to_host = 0;         ///< soups that a device gave up; only this depends on the device

    void add(const std::string& apgcode, Count more);
    void add(const Tally& other);

    [[nodiscard]] std::uint64_t total() const;
    /// The objects, the commonest first, ties by apgcode.
    [[nodiscard]] std::vector<Row> rows() const;
    /// Describes the first way in which this tally differs from the reference's, if it does.
    [[nodiscard]] std::string difference(const Tally& reference) const;
    /// Describes the first way in which this tally cannot include `part`, the tally of those of its soups that are
    /// `in_part`.
    [[nodiscard]] std::string conflict(const Tally& part, const std::function<bool(std::uint64_t soup)>& in_part) const;

    void serialize(auto& archive) { archive(soups, objects, unresolved, left_to_host); }
};

}  // namespace lockstep::life::census
