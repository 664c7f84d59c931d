#pragma once
// Alan Hensel's letters for the arrangements of a cell's eight neighbours, up to rotation and reflection.

#include <string>

namespace lockstep::life {

/// The letters that go with a number of neighbours, in alphabetical order. There are none for 0 and 8.
std::string hensel_letters(unsigned neighbours);

/// The letter for the neighbours in a block of 3 x 3 cells, or '\0' for none or all of them.
char hensel_letter(unsigned block);

}  // namespace lockstep::life
