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

/// The first generation from which a soup's population is periodic.
struct Lifespan {
    std::uint64_t soup = 0, generations = 0;

    /// Of two equal lifespans, the lower soup's comes first.
    [[nodiscard]] bool outlasts(const Lifespan& other) const {
        return generations != other.generations ? generations > other.generations : soup < other.soup;
    }
    bool operator==(const Lifespan&) const = default;
};

/// What some soups have left. Adding tallies gives the same in any order.
struct Tally {
    static constexpr std::size_t most_samples = 10, most_lifespans = 5;

    struct Count {
        std::uint64_t count = 0;
        std::vector<std::uint64_t> samples;  ///< the lowest soups that leave one, in order

        void add(std::uint64_t soup, std::uint64_t times = 1) {
            count += times;
            if (samples.size() < most_samples || soup < samples.back()) add_sample(soup);
        }
        void add(const Count& other);
        void add_sample(std::uint64_t soup);
        void serialize(auto& archive) { archive(count, samples); }
    };
    using Counts = std::map<std::string, Count>;
    struct Row {
        std::string apgcode;
        std::uint64_t count = 0, first_soup = 0;
    };

    std::uint64_t soups = 0;
    Counts objects;  ///< by apgcode
    /// The soups that neither settled nor were seen to grow, in order; none of their objects counts.
    std::vector<std::uint64_t> unresolved;
    /// Whole soups, under Catagolue's names `messless_`, `methuselah_` and `megasized_`.
    Counts notable;
    std::vector<Lifespan> longest;  ///< of the soups that settled, the longest first
    /// Upper bounds from a device, for soups that may belong in `longest`. A finished census has none.
    std::vector<Lifespan> unmeasured;
    /// Soups that a checkpoint of version 1 had given up, and which are yet to be run again.
    std::vector<std::uint64_t> dropped;
    std::uint64_t left_to_host = 0;  ///< soups that a device gave up; only this depends on the device

    void add(const Tally& other);
    [[nodiscard]] bool would_list(const Lifespan& lifespan) const;
    void add_lifespan(const Lifespan& lifespan);

    [[nodiscard]] std::uint64_t total() const;
    /// The objects, the commonest first, ties by apgcode.
    [[nodiscard]] std::vector<Row> rows() const;
    /// Describes the first way in which this tally differs from the reference's, if it does.
    [[nodiscard]] std::string difference(const Tally& reference) const;
    /// Describes the first way in which this tally cannot include `part`, the tally of those of its soups that are
    /// `in_part`. This tally may lack samples and lifespans, as one from a checkpoint of version 1 does.
    [[nodiscard]] std::string conflict(const Tally& part, const std::function<bool(std::uint64_t soup)>& in_part) const;

    void serialize(auto& archive) { archive(soups, objects, unresolved, notable, longest, unmeasured, left_to_host); }
};

}  // namespace lockstep::life::census
