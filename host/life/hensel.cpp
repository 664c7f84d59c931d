#include "life/hensel.hpp"

#include "life/rule.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace lockstep::life {
namespace {

/// A letter, then its three rows. More than four neighbours take the letter of the missing ones.
constexpr std::array<std::string_view, 31> arrangements{
    "c o.. ... ...", "e .o. ... ...",

    "c o.o ... ...", "e .o. o.. ...", "a oo. ... ...", "i ... o.o ...", "k o.. ..o ...", "n ..o ... o..",

    "c o.o ... o..", "e .o. o.o ...", "a oo. o.. ...", "i ooo ... ...", "k .o. ..o o..", "n o.o o.. ...",
    "j .oo o.. ...", "q .oo ... o..", "r o.. o.o ...", "y o.. ..o o..",

    "c o.o ... o.o", "e .o. o.o .o.", "a ooo o.. ...", "i o.o o.o ...", "k oo. ..o o..", "n ooo ... o..",
    "j .o. o.o o..", "q .oo ..o o..", "r oo. o.o ...", "y o.o ..o o..", "t o.. o.o o..", "w .oo o.. o..",
    "z ..o o.o o..",
};

unsigned block_of(std::string_view arrangement, unsigned symmetry) {
    unsigned result = 0;
    for (unsigned cell = 0; cell < 9; ++cell) {
        unsigned x = (symmetry & 1) != 0 ? 2 - cell % 3 : cell % 3;
        unsigned y = (symmetry & 2) != 0 ? 2 - cell / 3 : cell / 3;
        if ((symmetry & 4) != 0) std::swap(x, y);
        if (arrangement[2 + 4 * y + x] == 'o') result |= 1U << cell;
    }
    return result;
}

}  // namespace

std::string hensel_letters(unsigned neighbours) {
    std::string letters;
    for (const std::string_view arrangement : arrangements) {
        if (std::ranges::count(arrangement, 'o') == std::min(neighbours, 8 - neighbours)) letters += arrangement[0];
    }
    std::ranges::sort(letters);
    return letters;
}

char hensel_letter(unsigned block) {
    static const auto letters = [] {
        std::array<char, block::count> table{};
        for (const std::string_view arrangement : arrangements) {
            for (unsigned symmetry = 0; symmetry < 8; ++symmetry)
                table.at(block_of(arrangement, symmetry)) = arrangement[0];
        }
        return table;
    }();
    const unsigned ring = block::all & ~block::centre;
    return letters.at((std::popcount(block & ring) > 4 ? ~block : block) & ring);
}

}  // namespace lockstep::life
