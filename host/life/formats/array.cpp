#include "life/formats/array.hpp"

#include "formula/types.hpp"
#include "io/error.hpp"
#include "io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::life {
namespace {

/// Turns an array's elements into cells.
class Filler {
public:
    Filler(std::string name, std::int64_t width, std::int64_t height, const Overrides& overrides)
        : name_(std::move(name)) {
        const Grid own{width, height, Grid::Edges::joined};
        own.validate();
        pattern_.automaton = overrides.apply("", own);
        pattern_.cells = Cells(pattern_.automaton.rule.states);
        corner_ = default_corner(pattern_.automaton.grid, width, height);
    }

    void add(Point at, double value) {
        if (value == 0) return;
        const Rule& rule = pattern_.automaton.rule;
        if (!(value > 0 && value < rule.states && value == std::floor(value))) {
            throw input_error("{}: element [{}, {}] is {}, and {} has only the states 0 to {}; make each live cell 1, "
                              "or give a rule with more states",
                              name_, at.y, at.x, value, rule.name, rule.states - 1);
        }
        pattern_.cells.set({corner_.x + at.x, corner_.y + at.y}, static_cast<unsigned>(value));
    }

    Pattern finish() && { return std::move(pattern_); }

private:
    std::string name_;
    Pattern pattern_;
    Point corner_;
};

}  // namespace

Pattern read_array(io::InputFile& file, const Overrides& overrides, Annotations& annotations) {
    io::NpyReader reader(file);
    const io::NpyHeader& header = reader.header();
    if (header.shape.size() != 2 || (header.shape[0] == 0) != (header.shape[1] == 0)) {
        throw input_error("{}: a pattern is a 2-D array with at least one cell, and this has the shape ({})",
                          file.name(), fmt::join(header.shape, ", "));
    }
    const auto height = static_cast<std::int64_t>(header.shape[0]), width = static_cast<std::int64_t>(header.shape[1]);
    Filler filler(file.name(), width, height, overrides);
    annotations.format = Annotations::Format::array;
    if (width != 0) annotations.grid = {width, height, Grid::Edges::joined};

    const formula::Type type = formula::type_of(header.type.kind, header.type.bytes);
    const std::int64_t length = header.fortran_order ? height : width;
    std::vector<char> bytes(length * header.type.bytes);
    const auto* const elements = reinterpret_cast<const std::byte*>(bytes.data());
    for (std::int64_t line = 0; line < (header.fortran_order ? width : height); ++line) {
        reader.read(bytes);
        for (std::int64_t i = 0; i < length; ++i) {
            const formula::Number state{type, load(type, &elements[i * header.type.bytes])};
            if (state.value.bits != 0) filler.add(header.fortran_order ? Point{line, i} : Point{i, line}, state.real());
        }
    }
    return std::move(filler).finish();
}

Pattern from_states(const std::uint8_t* states, std::int64_t width, std::int64_t height, const Overrides& overrides) {
    Filler filler("the cells", width, height, overrides);
    for (std::int64_t y = 0; y < height; ++y) {
        for (std::int64_t x = 0; x < width; ++x) filler.add({x, y}, states[y * width + x]);
    }
    return std::move(filler).finish();
}

void to_states(const Cells& cells, const Box& box, std::span<std::uint8_t> states) {
    if (states.empty()) return;
    std::ranges::fill(states, 0);
    constexpr std::int64_t last = Cells::tile_side - 1;
    for (std::int64_t top = box.y0; top <= box.y1; top = (top | last) + 1) {
        for (std::int64_t left = box.x0; left <= box.x1; left = (left | last) + 1) {
            const auto found = cells.tiles().find(Cells::tile_of({left, top}));
            if (found == cells.tiles().end()) continue;
            for (std::int64_t y = top; y <= std::min(top | last, box.y1); ++y) {
                for (std::int64_t x = left; x <= std::min(left | last, box.x1); ++x) {
                    states[(y - box.y0) * box.width() + x - box.x0] =
                        static_cast<std::uint8_t>(cells.state_in(found->second, x & last, y & last));
                }
            }
        }
    }
}

}  // namespace lockstep::life
