#pragma once
// Catagolue's names for objects, in the extended Wechsler format: https://conwaylife.com/wiki/Apgcode

#include "life/analysis/orbit.hpp"

#include <string>

namespace lockstep::life::analysis {

/// Of the codes of all an orbit's phases and orientations, the one that is shortest, and then first in ASCII's order.
std::string apgcode_of(const Orbit& orbit);

/// Whether a text starts as the code of a still life, an oscillator or a spaceship does: `xs4_`, `xp2_`, `xq4_`.
bool starts_as_apgcode(std::string_view text);

/// The cells of such a code, from (0, 0). Throws InputError with the column of a character that does not belong.
CellList cells_of_apgcode(std::string_view code);

/// "block" for xs4_33, and so on for the commonest objects of Conway's rule. Else empty.
std::string_view common_name(const Rule& rule, std::string_view apgcode);

}  // namespace lockstep::life::analysis
