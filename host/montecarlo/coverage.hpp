#pragma once
// Coverage intervals and their adaptive stopping: JCGM 101:2008, sections 7.7 and 7.9.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::montecarlo {

/// The two coverage intervals of a distribution, with their sampling errors.
struct Coverage {
    using Ends = std::array<double, 2>;

    /// Sampling errors, as standard errors from the spread of the batches.
    struct Errors {
        double mean = 0, sd = 0, shortest_length = 0;
        Ends equal_tails{}, shortest{};
    };

    Ends equal_tails{}, shortest{};
    Errors errors;

    /// Whether twice each error is within the tolerance. Of the shortest interval only the length counts.
    [[nodiscard]] bool is_stable(double tolerance) const;
    [[nodiscard]] bool has_stable_shortest_ends(double tolerance) const;
};

/// The exponent of the last of so many significant digits of an uncertainty, after rounding: -3 for two of 0.0754.
int last_place(double uncertainty, std::uint32_t digits);

/// Half a unit of that place, and 0 for an uncertainty of 0.
double numerical_tolerance(double uncertainty, std::uint32_t digits);

/// Counts values in constant memory. Each batch has a histogram whose edges are order statistics of the first values.
class CoverageEstimator {
public:
    /// A batch is a replicate, or with one replicate every 32nd sample.
    CoverageEstimator(double probability, std::size_t replicates);

    void add(std::size_t replicate, std::uint64_t first_sample, std::span<const double> values);
    /// The intervals so far. All values are kept until this is first called.
    Coverage summary();

private:
    struct Tally {
        std::vector<double> waiting;  ///< values that wait for the edges to be chosen
        std::vector<std::uint64_t> counts;
        double sum = 0, squares = 0;  ///< of the differences from `median_`
    };

    void choose_edges();
    void count(Tally& batch, double value);

    double probability_;
    bool interleaves_;
    std::vector<Tally> batches_;
    std::vector<double> edges_;  ///< bin i has the values below edge i that no earlier bin has
    std::size_t middle_ = 0;     ///< the bin of the median, which takes most values
    double median_ = 0;
    std::vector<Coverage::Ends> ranges_;  ///< the least and the greatest value in each bin
};

}  // namespace lockstep::montecarlo
