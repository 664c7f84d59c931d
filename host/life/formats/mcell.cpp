#include "life/formats/run_decoder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::life {
namespace {

/// Conway's rule in the game "Rules table".
constexpr std::string_view life_as_table = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";

/// The lines above the cells.
struct Preamble {
    std::string_view game = "Life";
    bool has_golly_rule = false;  ///< one in Golly's notation, whatever the game
    Grid board;
    bool wraps = false;

    void read_line(Source& source) {
        if (source.has_begun() && (source.after("#WRAP") || source.after("#BOARD")))
            source.fail("the board is described after the cells have begun; move this line above them");
        if (const auto name = source.after("#GAME")) {
            game = *name;
        } else if (const auto rule = source.after("#RULE"); rule && !has_golly_rule) {
            has_golly_rule = rule == life_as_table;
            source.set_rule(has_golly_rule ? "B3/S23" : *rule);
        } else if (const auto own = source.after("#GOLLY")) {
            has_golly_rule = true;
            source.set_rule(*own);
        } else if (const auto wrap = source.after("#WRAP")) {
            wraps = source.coordinate(*wrap) != 0;
        } else if (const auto size = source.after("#BOARD")) {
            const std::string text = io::lower_case(*size);
            const auto sides = io::split(text, 'x');
            if (sides.size() != 2) source.fail("expected #BOARD WIDTHxHEIGHT");
            board = {source.coordinate(sides[0]), source.coordinate(sides[1])};
            if (board.width < 1 || board.height < 1) source.fail("each side of the board is at least 1");
        } else if (!source.after("#MCell")) {
            source.add_comment(source.line());
        }
    }

    void start_cells(Source& source) {
        if (const std::string family = io::lower_case(game);
            !has_golly_rule && family != "life" && family != "generations" && family != "larger than life")
            source.fail(fmt::format("MCell's \"{}\" rules are not supported; use Golly for them", io::printable(game)));
        if (!board.is_plane() && wraps) board.edges = Grid::Edges::joined;
        source.pattern(board);
    }
};

/// MCell centres a pattern by its live cells, and gives an odd margin's extra cell to the top and the left.
std::int64_t shift_onto_board(std::int64_t side, std::int64_t first, std::int64_t last) {
    return -(side / 2) + std::min((side - (last - first)) / 2, std::max<std::int64_t>(side - 1 - last, 0));
}

}  // namespace

Pattern read_mcell(Source& source) {
    Preamble preamble;
    RunDecoder decoder(source, {}, RunDecoder::Dialect::mcell);
    while (source.next_line()) {
        const std::string_view line = source.line();
        if (const auto cells = source.after("#L")) {
            preamble.start_cells(source);
            decoder.decode(*cells);
        } else if (line.starts_with('#')) {
            preamble.read_line(source);
        } else if (!line.empty() && RunDecoder::could_decode(line)) {
            source.fail_unexpected(line.data(), "in an MCell file, whose lines of cells start with #L");
        } else {
            source.add_comment(line);
        }
    }
    preamble.start_cells(source);
    decoder.finish();
    const Grid& grid = source.pattern().automaton.grid;
    const auto box = source.pattern().cells.box();
    if (!box || preamble.board.is_plane() || !grid.is_finite()) return source.centred();
    const Point shift{shift_onto_board(grid.width, box->x0, box->x1), shift_onto_board(grid.height, box->y0, box->y1)};
    Pattern pattern = source.placed();
    pattern.cells = pattern.cells.moved(shift);
    return pattern;
}

}  // namespace lockstep::life
