#pragma once
// How a pattern that grows for ever is recognised, and Catagolue's names for it: https://conwaylife.com/wiki/Apgcode

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace lockstep::life::analysis {

/// A pattern's population, by generation.
using PopulationAt = std::function<std::uint64_t(std::uint64_t generation)>;

/// The least period up to `longest` such that the populations a period apart follow a polynomial of that degree, from
/// each of the first `window` generations. Degree 1 is linear growth.
std::optional<std::uint64_t> period_of_growth(const PopulationAt& population, unsigned degree, std::uint64_t longest,
                                              std::uint64_t window);

/// The `yl` code of a pattern whose population grows linearly from its start, with a period below 4800. It takes up to
/// 14,400 generations.
std::optional<std::string> linear_growth_code(const PopulationAt& population);

/// `irregular_growth_code` takes at most 2^13 populations. Catagolue's are 2^7 generations apart.
inline constexpr int growth_samples_log = 13, growth_stride_log = 7;

/// The `zz_` class that the exponent of a pattern's growth falls in, from every 2^`stride_log`-th generation. Nothing
/// if it does not grow.
std::optional<std::string> irregular_growth_code(const PopulationAt& population, int stride_log);

/// Whether a text starts as one of these codes does.
bool starts_as_growth_code(std::string_view text);

/// The digest in hexadecimal, as `yl` codes and apgsearch's logs have it.
std::string md5_of(std::string_view text);

}  // namespace lockstep::life::analysis
