#pragma once
// The soups of apgsearch, which Catagolue's censuses are made of: https://conwaylife.com/wiki/Apgsearch

#include "life/analysis/cell_list.hpp"
#include "life/pattern.hpp"

namespace lockstep::life::census {

/// A cell that lives if a bit of the SHA-256 digest is set. Bit 0 is the highest of the first byte.
struct Placement {
    Point cell;
    unsigned bit = 0;
};

/// How a symmetry, by Catagolue's name in any letter case, spreads the digest of a text that starts with `seed`.
/// Throws InputError for another name.
std::vector<Placement> placements_of(std::string_view symmetry, std::string_view seed);

/// A symmetry's name as Catagolue spells it. Throws InputError for an unknown name.
std::string symmetry_named(std::string_view symmetry);

/// apgsearch has a soup mirrored from east to west, with our origin at this cell.
Point origin_in_apgsearch(std::string_view symmetry);

analysis::CellList hash_soup(std::string_view text, const std::vector<Placement>& placements);

/// The soup of a text as a pattern, on the plane unless `overrides` says otherwise.
Pattern hash_soup_pattern(std::string_view text, std::string_view symmetry, const Overrides& overrides);

}  // namespace lockstep::life::census
