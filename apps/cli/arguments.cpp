#include "cli/arguments.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <cmath>

namespace lockstep::cli {

std::span<const std::string> Arguments::all(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::span<const std::string>() : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
    return all(name).empty() ? std::nullopt : std::optional(all(name).front());
}

void Arguments::reject(std::string_view name, std::string_view expected) const {
    throw InputError(
        fmt::format("{} cannot be '{}'; it is {}", name, io::printable(text(name).value_or("")), expected));
}

void Arguments::exclude(std::string_view name, std::string_view other) const {
    if (has(name) && has(other)) throw InputError(fmt::format("{} and {} do not go together; drop one", name, other));
}

void Arguments::only_with(std::string_view name, bool condition, std::string_view what) const {
    if (has(name) && !condition) throw InputError(fmt::format("{} applies only to {}", name, what));
}

std::optional<std::uint64_t> Arguments::count_up_to(std::string_view name, std::uint64_t most) const {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const auto value = io::to_count(io::trim(*given));
    if (!value) reject(name, "a whole number below 2^64, such as 1000000, 1e6, 1_000_000 or 2^20");
    if (*value > most) reject(name, "a number below 2^32");
    return value;
}

std::vector<std::filesystem::path> Arguments::folders(std::string_view name) const {
    for (const std::string& folder : all(name)) {
        if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
            throw InputError(fmt::format("{} takes a folder, and '{}' is none", name, io::printable(folder)));
    }
    return {all(name).begin(), all(name).end()};
}

std::optional<double> Arguments::real(std::string_view name) const {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const auto value = io::to_real(io::trim(*given));
    if (!value) reject(name, "a number within the range of a double, such as 0.25 or 1e6");
    return value;
}

std::optional<std::uint64_t> Arguments::bytes(std::string_view name) const {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const std::string size = io::lower_case(io::trim(*given));
    const std::size_t unit = std::min(size.find_first_of("kmgt"), size.size());
    const std::string_view number = io::trim(std::string_view(size).substr(0, unit));
    const std::string rest = size.substr(std::min(unit + 1, size.size()));
    const auto count = io::to_count(number);
    const int shift = unit == size.size() ? 0 : 10 + 10 * static_cast<int>(std::string_view("kmgt").find(size[unit]));
    const double value = std::ldexp(count ? static_cast<double>(*count) : io::to_real(number).value_or(-1), shift);
    if (value < 0 || value >= 0x1p63 || (!rest.empty() && rest != "b" && rest != "ib"))
        reject(name, "a size such as 500M or 4G");
    return static_cast<std::uint64_t>(value);
}

std::optional<double> Arguments::seconds(std::string_view name) const {
    const auto value = real(name);
    if (value && *value <= 0) reject(name, "a positive number of seconds");
    return value;
}

std::optional<std::vector<double>> Arguments::reals(std::string_view name, std::string_view form) const {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const std::size_t wanted = io::split(form, ',').size();
    const auto parts = io::split(*given, ',');
    std::vector<double> values;
    for (const std::string_view part : parts) {
        const auto value = io::to_real(io::trim(part));
        if (!value || parts.size() != wanted)
            reject(name, fmt::format("{}: {} finite numbers with commas between", form, wanted));
        values.push_back(*value);
    }
    return values;
}

std::optional<std::array<std::uint32_t, 2>> Arguments::size(std::string_view name) const {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const std::string lower = io::lower_case(*given);
    const auto parts = io::split(lower, 'x');
    const auto width = io::to_count(io::trim(parts.front()));
    const auto height = io::to_count(io::trim(parts.back()));
    if (parts.size() != 2 || !width || !height) reject(name, "WIDTHxHEIGHT, such as 1920x1080");
    if (std::max(*width, *height) > std::numeric_limits<std::uint32_t>::max()) reject(name, "a number below 2^32");
    return std::array{static_cast<std::uint32_t>(*width), static_cast<std::uint32_t>(*height)};
}

std::optional<std::size_t> Arguments::index_among(std::string_view name,
                                                  std::span<const std::string_view> words) const {
    const auto given = text(name);
    if (!given) return std::nullopt;
    const auto found = std::ranges::find(words, io::lower_case(io::trim(*given)));
    if (found == words.end()) reject(name, fmt::format("one of {}", fmt::join(words, ", ")));
    return found - words.begin();
}

}  // namespace lockstep::cli
