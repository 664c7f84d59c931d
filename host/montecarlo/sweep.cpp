#include "montecarlo/sweep.hpp"

#include "formula/formula.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::montecarlo {
namespace {

constexpr std::string_view sweep_forms = "write it as K=90,100,110, or as K=90..110:5 for five evenly spaced values";

double swept_number(std::string_view text) {
    const auto number = io::to_real(io::trim(text));
    if (!number) throw input_error("'{}' is not a number; {}", io::printable(io::trim(text)), sweep_forms);
    return *number;
}

/// Rounds to fifteen digits of `largest`. So a step comes to 0.3, and not 0.30000000000000004, and to 0, and not 1e-17.
double to_fifteen_digits(double value, double largest) {
    const int digits = value == 0 ? 0 : 15 - (last_place(largest, 1) - last_place(value, 1));
    return digits <= 0 ? 0 : swept_number(fmt::format("{:.{}g}", value, digits));
}

std::vector<double> swept_values(std::string_view text) {
    if (text.empty()) throw input_error("it has no values; {}", sweep_forms);
    std::vector<double> values;
    const std::size_t dots = text.find(".."), colon = text.rfind(':');
    if (dots == std::string_view::npos) {
        std::ranges::transform(io::split(text, ','), std::back_inserter(values), swept_number);
        return values;
    }
    if (colon == std::string_view::npos || colon < dots || text.find("...") != std::string_view::npos)
        throw InputError(std::string(sweep_forms));
    const double first = swept_number(text.substr(0, dots)),
                 last = swept_number(text.substr(dots + 2, colon - dots - 2));
    const auto count = io::to_count(io::trim(text.substr(colon + 1)));
    if (!count || *count < 2 || *count > Sweep::max_rows)
        throw input_error("a range has from 2 to {}", io::counted(Sweep::max_rows, "value"));
    for (std::uint64_t i = 0; i + 1 < *count; ++i) {
        const double value = first + (last - first) * static_cast<double>(i) / static_cast<double>(*count - 1);
        values.push_back(i == 0 ? first : to_fifteen_digits(value, std::max(std::abs(first), std::abs(last))));
    }
    values.push_back(last);
    return values;
}

}  // namespace

Sweep::Sweep(const std::vector<std::string>& texts) {
    for (const std::string_view text : texts) {
        at_place(fmt::format("in the sweep '{}'", io::printable(text)), [&] {
            const std::size_t sign = text.find('=');
            values_.push_back(swept_values(sign == std::string_view::npos ? "" : io::trim(text.substr(sign + 1))));
            const std::string name(io::trim(text.substr(0, sign)));
            formula::check_name(name);
            if (std::ranges::count(names_, name) != 0) throw input_error("{} is swept twice; join the values", name);
            names_.push_back(name);
            rows_ *= values_.back().size();
            if (rows_ > max_rows)
                throw input_error("with it there are {}, and the limit is {}", io::counted(rows_, "row"),
                                  io::with_commas(max_rows));
        });
    }
}

std::vector<double> Sweep::row(std::size_t number) const {
    std::vector<double> row(values_.size());
    for (std::size_t i = row.size(); i-- > 0; number /= values_[i].size())
        row[i] = values_[i][number % values_[i].size()];
    return row;
}

std::map<std::string, double> Sweep::constants(std::size_t number) const {
    std::map<std::string, double> all;
    for (std::size_t i = 0; const double value : row(number)) all[names_[i++]] = value;
    return all;
}

void Sweep::at_row(std::size_t number, const std::function<void()>& work) const {
    at_place(names_.empty() ? "" : "at " + describe(number), work);
}

std::string Sweep::describe(std::size_t number) const {
    std::vector<std::string> parts;
    for (const double value : row(number)) parts.push_back(fmt::format("{} = {}", names_[parts.size()], value));
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace lockstep::montecarlo
