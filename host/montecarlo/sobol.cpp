#include "montecarlo/sobol.hpp"

#include "runtime/philox.hpp"

#include <boost/random/detail/sobol_table.hpp>

#include <bit>
#include <functional>
#include <utility>

namespace lockstep::montecarlo {
namespace {

using Table = boost::random::detail::qrng_tables::sobol;
static_assert(ScrambledSobol::tabulated_dimensions <= Table::max_dimension);

/// Any odd numbers make a dimension that is even on its own: Jackel, "Monte Carlo Methods in Finance", 2002, 8.3.3.
ScrambledSobol::Directions random_directions(const std::function<std::uint64_t(std::uint64_t)>& random) {
    ScrambledSobol::Directions numbers{};
    for (unsigned bit = 0; bit < numbers.size(); ++bit) numbers[bit] = (random(128 + bit) | 1) << (63 - bit);
    return numbers;
}

}  // namespace

ScrambledSobol::Directions ScrambledSobol::directions(std::uint32_t dimension) {
    const unsigned polynomial = dimension == 0 ? 0 : Table::polynomial(dimension - 1);
    const unsigned degree = dimension == 0 ? index_bits : std::bit_width(polynomial) - 1;
    Directions numbers{};
    for (unsigned bit = 0; bit < index_bits; ++bit) {
        if (bit < degree) {
            numbers[bit] = std::uint64_t{dimension == 0 ? 1U : Table::minit(dimension - 1, bit)} << (63 - bit);
            continue;
        }
        numbers[bit] = numbers[bit - degree] >> degree;
        for (unsigned back = 1; back <= degree; ++back) {
            if ((polynomial >> (degree - back) & 1) != 0) numbers[bit] ^= numbers[bit - back];
        }
    }
    return numbers;
}

ScrambledSobol::ScrambledSobol(std::uint32_t dimensions, std::uint64_t seed, std::uint32_t replicate) {
    for (std::uint32_t dimension = 0; dimension < dimensions; ++dimension) {
        const auto random = [&](std::uint64_t number) {
            const auto block = runtime::philox_block(std::uint64_t{replicate} << 32 | dimension << 8 | number,
                                                     runtime::PhiloxStream::scrambles, seed);
            return std::uint64_t{block[0]} << 32 | block[1];
        };
        // Each digit keeps itself, and changes a random choice of the less significant ones.
        std::array<std::uint64_t, 64> columns{};
        for (unsigned bit = 0; bit < columns.size(); ++bit)
            columns[bit] = (random(bit) | std::uint64_t{1} << 63) >> (63 - bit);
        Directions& scrambled = directions_.emplace_back(dimension < tabulated_dimensions ? directions(dimension)
                                                                                          : random_directions(random));
        for (std::uint64_t& number : scrambled) {
            for (std::uint64_t rest = std::exchange(number, 0); rest != 0; rest &= rest - 1)
                number ^= columns[std::countr_zero(rest)];
        }
        shifts_.push_back(random(columns.size()));
    }
}

std::uint64_t ScrambledSobol::offset(std::uint32_t dimension, std::uint64_t index) const {
    std::uint64_t bits = 0;
    for (; index != 0; index &= index - 1) bits ^= directions_[dimension][std::countr_zero(index)];
    return bits;
}

void ScrambledSobol::append_to(std::vector<std::uint64_t>& table, std::uint32_t dimension) const {
    table.insert(table.end(), directions_[dimension].begin(), directions_[dimension].end());
    table.push_back(shifts_[dimension]);
}

}  // namespace lockstep::montecarlo
