#pragma once

#include "io/error.hpp"
#include "io/text.hpp"

#include <toml++/toml.h>

#include <algorithm>

namespace lockstep::io {

/// Parses a TOML document. Throws an InputError whose place is the line's number.
inline toml::table parse_toml(std::string_view text) {
    constexpr std::ptrdiff_t max_dots = 2000;  // toml++ recurses for each part of a dotted key, without a limit
    for (Lines lines(text); lines.next();) {
        if (std::ranges::count(lines.text(), '.') > max_dots)
            throw input_error("{}: the line has more than {} dots; break it", lines.number(), max_dots);
    }
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const auto [line, column] = error.source().begin;
        throw input_error("{}:{}: this is not TOML ({})", line, column, error.description());
    }
}

}  // namespace lockstep::io
