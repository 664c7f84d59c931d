#include "life/formats/run_decoder.hpp"

#include <fmt/core.h>

namespace lockstep::life {

Pattern read_mcell(Source& source) {
    Grid board;
    bool wraps = false;
    RunDecoder decoder(source, {}, RunDecoder::Dialect::mcell);
    const auto start_cells = [&] {
        if (!board.is_plane() && wraps) board.edges = Grid::Edges::joined;
        source.pattern(board);
    };
    while (source.next_line()) {
        if (const auto cells = source.after("#L")) {
            start_cells();
            decoder.decode(*cells);
        } else if (source.has_begun() && (source.after("#WRAP") || source.after("#BOARD"))) {
            source.fail("the board is described after the cells have begun; move this line above them");
        } else if (const auto game = source.after("#GAME")) {
            if (const std::string family = io::lower_case(*game); family != "life" && family != "generations")
                source.fail(
                    fmt::format("MCell's \"{}\" rules are not supported; use Golly for them", io::printable(*game)));
        } else if (const auto rule = source.after("#RULE")) {
            source.set_rule(*rule);
        } else if (const auto wrap = source.after("#WRAP")) {
            wraps = source.coordinate(*wrap) != 0;
        } else if (const auto size = source.after("#BOARD")) {
            const std::string text = io::lower_case(*size);
            const auto sides = io::split(text, 'x');
            if (sides.size() != 2) source.fail("expected #BOARD WIDTHxHEIGHT");
            board = {source.coordinate(sides[0]), source.coordinate(sides[1])};
            if (board.width < 1 || board.height < 1) source.fail("each side of the board is at least 1");
        } else if (!source.line().empty() && !source.line().starts_with('#')) {
            source.fail_unexpected(source.line().data(), "in an MCell file, whose lines start with #");
        }
    }
    start_cells();
    decoder.finish();
    return source.centred();
}

}  // namespace lockstep::life
