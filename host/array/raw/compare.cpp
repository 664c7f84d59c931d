#include "array/raw/compare.hpp"

#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace lockstep::array::raw {
namespace {

/// Numbers the values of a type in their order. Both zeros have the same number.
std::uint64_t rank_of(Type type, Value value) {
    constexpr std::uint64_t middle = std::uint64_t{1} << 63;
    if (!is_real(type)) return kind_of(type) == 'i' ? value.bits + middle : value.bits;
    std::uint64_t bits = 0;
    store(type, value, reinterpret_cast<std::byte*>(&bits));
    const std::uint64_t sign = std::uint64_t{1} << (8 * bytes_of(type) - 1);
    return (bits & sign) != 0 ? middle - (bits ^ sign) : middle + bits;
}

/// Nothing if they count as equal.
std::optional<std::uint64_t> distance_of(const Number& found, const Number& wanted, Tolerance tolerance) {
    const bool is_nan = std::isnan(found.real());
    if (is_nan || std::isnan(wanted.real()))
        return is_nan == std::isnan(wanted.real()) ? std::nullopt : std::optional(Difference::from_nan);
    const Value rounded = wanted.as(found.type);
    const std::uint64_t a = rank_of(found.type, found.value), b = rank_of(found.type, rounded);
    const std::uint64_t distance = std::max(a, b) - std::min(a, b);
    const bool differs = !is_real(found.type)  ? distance != 0 || !wanted.fits(found.type)
                         : tolerance.ulps != 0 ? distance > tolerance.ulps
                                               : distance != 0 || (tolerance.zeros_differ && rounded != found.value);
    return differs ? std::optional(distance) : std::nullopt;
}

}  // namespace

std::string Difference::text(std::string_view name, const Shape& shape, std::string_view a, std::string_view b) const {
    Shape place = strides_of(shape);
    for (std::size_t axis = 0; axis < place.size(); ++axis) place[axis] = first / place[axis] % shape[axis];
    const auto amount = [&](std::uint64_t apart) {
        return is_real(found.type) ? io::counted(apart, "ulp") : io::with_commas(apart);
    };
    std::string text = fmt::format("{}[{}] is {}{}, and {}{}", name, fmt::join(place, ", "), to_string(found), a,
                                   to_string(wanted), b);
    if (distance != from_nan && distance != 0) text += fmt::format(" ({} apart)", amount(distance));
    text += fmt::format("; {} of {} {}", io::with_commas(count), io::counted(count_of(shape), "element"),
                        count == 1 ? "differs" : "differ");
    return count > 1 && largest_distance != 0 ? fmt::format("{}, by up to {}", text, amount(largest_distance)) : text;
}

std::optional<Difference> compare(const Array& found, const Array& wanted, Tolerance tolerance) {
    if (found.count() == 0) return std::nullopt;
    const auto ours = found.in_place_from(0), theirs = wanted.in_place_from(0);
    if (found.type() == wanted.type() && !ours.empty() && ours.size() == theirs.size() &&
        std::memcmp(ours.data(), theirs.data(), ours.size()) == 0)
        return std::nullopt;
    std::optional<Difference> difference;
    for (std::uint64_t i = 0; i < found.count(); ++i) {
        const Number a = found.at(i), b = wanted.at(i);
        const auto distance = distance_of(a, b, tolerance);
        if (!distance) continue;
        if (!difference) difference = {i, 0, a, is_real(a.type) ? Number{a.type, b.as(a.type)} : b, *distance};
        ++difference->count;
        if (*distance != Difference::from_nan)
            difference->largest_distance = std::max(difference->largest_distance, *distance);
    }
    return difference;
}

}  // namespace lockstep::array::raw
