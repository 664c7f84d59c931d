#include "life/formats/write.hpp"

#include "io/error.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"
#include "life/quadtree.hpp"
#include "life/rules/rule_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::life {
namespace {

/// Calls `visit(start, state, length)` for runs of occupied cells in reading order. A run may go on in the next.
template <class Visit>
void for_each_run(const Cells& cells, Visit&& visit) {
    std::vector<const Cells::Tiles::value_type*> tiles;
    for (const auto& entry : cells.tiles()) tiles.push_back(&entry);
    std::ranges::sort(tiles, {}, [](const auto* entry) { return std::pair(entry->first.y, entry->first.x); });
    for (auto first = tiles.begin(); first != tiles.end();) {
        const auto last =
            std::find_if(first, tiles.end(), [&](const auto* entry) { return entry->first.y != (*first)->first.y; });
        for (std::int64_t y = 0; y < Cells::tile_side; ++y) {
            for (const auto* entry : std::span(first, last)) {
                const auto& [place, tile] = *entry;
                for (std::uint64_t left = cells.occupied(tile, y); left != 0;) {
                    const int x = std::countr_zero(left);
                    const int length = std::max(1, std::countr_one(tile[y] >> x));
                    visit(Point{place.x * Cells::tile_side + x, place.y * Cells::tile_side + y},
                          cells.state_in(tile, x, y), length);
                    left &= ~(low_bits(length) << x);
                }
            }
        }
        first = last;
    }
}

/// `box` holds all the cells.
template <class Visit>
void for_each_run(const CellSource& source, const Box& box, Visit&& visit) {
    source.for_each_part(box, [&](const Cells& cells) { for_each_run(cells, visit); });
}

/// Joins equal runs, and keeps lines within the 70 characters that the format asks for.
class RunEncoder {
public:
    static constexpr unsigned end_of_row = 256;

    RunEncoder(io::OutputFile& file, bool two_states) : file_(file), two_states_(two_states) {}

    void add(unsigned state, std::int64_t length) {
        if (length == 0) return;
        if (state != state_) flush();
        state_ = state;
        length_ += length;
    }

    void finish() {
        flush();
        file_.write(line_ + "!\n");
    }

private:
    void flush() {
        if (length_ == 0) return;
        const std::size_t before = line_.size();
        if (length_ > 1) line_ += fmt::format_int(length_).c_str();
        if (state_ == end_of_row) {
            line_ += '$';
        } else if (two_states_ || state_ == 0) {
            line_ += !two_states_ ? '.' : state_ == 0 ? 'b' : 'o';
        } else {
            if (state_ > 24) line_ += static_cast<char>('p' + (state_ - 25) / 24);
            line_ += static_cast<char>('A' + (state_ - 1) % 24);
        }
        length_ = 0;
        if (line_.size() < 70) return;
        file_.write(std::string_view(line_).substr(0, before));
        file_.write("\n");
        line_.erase(0, before);
    }

    io::OutputFile& file_;
    bool two_states_;
    unsigned state_ = 0;
    std::int64_t length_ = 0;
    std::string line_;
};

/// Writes a box a character a cell.
template <class Encode>
void write_rows(io::OutputFile& file, const CellSource& cells, const Box& box, std::string_view row_end,
                Encode&& encode) {
    check_room_for_rows(file, box);
    std::string row(box.width(), encode(0));
    std::int64_t y = box.y0;
    const auto write_rows_above = [&](std::int64_t end) {
        for (; y < end; ++y) {
            file.write(row);
            file.write(row_end);
            std::ranges::fill(row, encode(0));
        }
    };
    for_each_run(cells, box, [&](Point start, unsigned state, int length) {
        write_rows_above(start.y);
        std::fill_n(&row[start.x - box.x0], length, encode(state));
    });
    write_rows_above(box.y1 + 1);
}

}  // namespace

void check_room_for_rows(const io::OutputFile& file, const Box& box) {
    constexpr double max_cells = 0x1p32;
    if (static_cast<double>(box.width()) * static_cast<double>(box.height()) > max_cells) {
        throw input_error("{} would hold {} x {} cells, past the limit of 2^32; write .rle instead",
                          file.path().string(), io::with_commas(box.width()), io::with_commas(box.height()));
    }
    file.require_space(box.width() * box.height());
}

std::optional<Box> extent_of(const Snapshot& pattern) {
    return pattern.automaton.grid.is_finite() ? pattern.automaton.grid.box() : pattern.cells->box();
}

bool is_best_as_macrocell(const Snapshot& pattern) {
    return pattern.cells->tree() != nullptr && !pattern.cells->tree()->can_expand();
}

void write_rle(io::OutputFile& file, const Snapshot& pattern, Comments comments) {
    if (const Quadtree* const tree = pattern.cells->tree(); tree != nullptr && tree->tiles() > 0x1p24) {
        throw input_error("the pattern is too large for RLE, with {:.4g} cells; write .mc in place of {}",
                          static_cast<double>(tree->count().population), file.path().string());
    }
    const Box box = pattern.cells->box().value_or(Box{0, 0, -1, -1});
    file.write(fmt::format("#CXRLE Pos={},{} Gen={}\n", box.x0, box.y0, pattern.generation));
    for (const std::string& comment : comments) file.write(comment + '\n');
    file.write(fmt::format("x = {}, y = {}, rule = {}\n", box.width(), box.height(), pattern.automaton.name()));
    RunEncoder encoder(file, pattern.automaton.rule.states == 2);
    Point at{box.x0, box.y0};
    for_each_run(*pattern.cells, box, [&](Point start, unsigned state, int length) {
        encoder.add(RunEncoder::end_of_row, start.y - at.y);
        encoder.add(0, start.x - (start.y == at.y ? at.x : box.x0));
        encoder.add(state, length);
        at = {start.x + length, start.y};
    });
    encoder.finish();
    if (const auto& rule = pattern.automaton.rule.file; rule && rule->is_inline())
        file.write(fmt::format("\n{}\n", rule->inline_text()));
}

void write_plaintext(io::OutputFile& file, const Snapshot& pattern, Comments comments) {
    file.write(fmt::format("!Name: generation {}\n!Rule: {}\n", pattern.generation, pattern.automaton.rule.name));
    for (const std::string& comment : comments)
        file.write(fmt::format("!{}\n", io::trim(std::string_view(comment).substr(2))));
    if (const auto box = pattern.cells->box())
        write_rows(file, *pattern.cells, *box, "\n", [](unsigned state) { return state == 0 ? '.' : 'O'; });
}

void write_npy(io::OutputFile& file, const Snapshot& pattern) {
    const Box box = extent_of(pattern).value_or(Box{0, 0, -1, -1});
    const std::array shape{static_cast<std::uint64_t>(box.height()), static_cast<std::uint64_t>(box.width())};
    io::write_npy_header(file, {'u', 1}, shape);
    write_rows(file, *pattern.cells, box, "", [](unsigned state) { return static_cast<char>(state); });
}

}  // namespace lockstep::life
