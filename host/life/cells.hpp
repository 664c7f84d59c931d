#pragma once

#include <boost/multiprecision/cpp_int.hpp>

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace lockstep::life {

/// A cell's place, or a tile's. As in Golly, y grows downwards.
struct Point {
    std::int64_t x = 0, y = 0;

    bool operator==(const Point&) const = default;
};

struct PointHash {
    std::size_t operator()(Point point) const noexcept {
        return static_cast<std::size_t>(point.x) + static_cast<std::size_t>(point.y) * 0x9E3779B97F4A7C15;
    }
};

/// A rectangle, including its four edges.
struct Box {
    std::int64_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;

    [[nodiscard]] std::int64_t width() const { return x1 - x0 + 1; }
    [[nodiscard]] std::int64_t height() const { return y1 - y0 + 1; }
    [[nodiscard]] Box grown(std::int64_t dx, std::int64_t dy) const { return {x0 - dx, y0 - dy, x1 + dx, y1 + dy}; }
    [[nodiscard]] Box joined(const Box& other) const;
    [[nodiscard]] bool contains(const Box& other) const { return joined(other) == *this; }
    [[nodiscard]] bool contains(Point cell) const {
        return cell.x >= x0 && cell.x <= x1 && cell.y >= y0 && cell.y <= y1;
    }
    bool operator==(const Box&) const = default;
};

/// Where the cells of a box lie in an array of bits: its top left cell is bit `first`.
struct BitLayout {
    std::uint64_t first = 0;
    std::uint64_t row_stride = 0;
    std::uint64_t plane_stride = 0;  ///< 0 if the array holds only plane 0
};

/// The cells of an unbounded plane, in tiles of 64 x 64, so that memory follows the occupied area.
///
/// A cell's state is spread over planes of one bit a cell, as the kernels want it: plane 0 marks state 1, and the
/// others hold state - 1, in binary, of a cell in a higher state.
class Cells {
public:
    static constexpr std::int64_t tile_side = 64;
    /// No cell lies further from zero, in a file or during a run. The distance between any two then fits 63 bits.
    static constexpr std::int64_t max_coordinate = std::int64_t{1} << 61;

    /// Word `64 * plane + y` is row y, and its bit x is column x.
    using Tile = std::vector<std::uint64_t>;
    using Tiles = std::unordered_map<Point, Tile, PointHash>;

    Cells() = default;
    explicit Cells(unsigned states) : planes_(1 + std::bit_width(states - 2)) {}

    [[nodiscard]] unsigned planes() const { return planes_; }
    /// The memory that a tile takes, with its entry in the table.
    [[nodiscard]] std::uint64_t tile_bytes() const { return sizeof(std::uint64_t) * tile_side * planes_ + 80; }
    /// All tiles, of which some may be empty.
    [[nodiscard]] const Tiles& tiles() const { return tiles_; }
    /// The tile at a place counted in tiles, added if it is missing.
    Tile& tile(Point place);
    static Point tile_of(Point cell) { return {cell.x >> 6, cell.y >> 6}; }

    [[nodiscard]] unsigned at(Point cell) const;
    [[nodiscard]] unsigned state_in(const Tile& tile, std::int64_t x, std::int64_t y) const;
    /// The cells of a tile's row that are not in state 0.
    [[nodiscard]] std::uint64_t occupied(const Tile& tile, std::int64_t y) const;

    /// Gives `length` cells from `start` eastwards, which must be in state 0 or `state`, that state.
    void set(Point start, unsigned state, std::int64_t length = 1);
    /// Puts a cell in state 0.
    void clear(Point cell);

    /// Sets the bits of the cells in `box`, and leaves the other bits alone.
    void to_bits(const Box& box, std::span<std::uint64_t> bits, const BitLayout& layout) const;
    /// Adds the cells of `box`.
    void from_bits(const Box& box, std::span<const std::uint64_t> bits, const BitLayout& layout);

    [[nodiscard]] std::uint64_t population() const;
    [[nodiscard]] std::optional<Box> box() const;
    [[nodiscard]] Cells moved(Point by) const;
    /// The cells of `box`, and others that share a tile with them.
    [[nodiscard]] Cells tiles_meeting(const Box& box) const;
    /// Adds cells of the same rule that are in other places.
    void add(const Cells& other);

    /// Some cell in which the two differ.
    [[nodiscard]] std::optional<Point> difference(const Cells& other) const;
    bool operator==(const Cells& other) const { return !difference(other); }

    /// Calls `visit(Point, state)` for each cell that is not in state 0, in no particular order.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (const auto& [place, tile] : tiles_) {
            for (std::int64_t y = 0; y < tile_side; ++y) {
                for (std::uint64_t left = occupied(tile, y); left != 0; left &= left - 1) {
                    const int x = std::countr_zero(left);
                    visit(Point{place.x * tile_side + x, place.y * tile_side + y}, state_in(tile, x, y));
                }
            }
        }
    }

    void serialize(auto& archive) { archive(planes_, tiles_); }

private:
    unsigned planes_ = 1;
    Tiles tiles_;
};

/// A quadtree can hold more than 2^64 cells.
using Population = boost::multiprecision::uint128_t;

/// The low 64 bits. Boost does not promise them of a cast.
inline std::uint64_t low_word(const Population& number) {
    return static_cast<std::uint64_t>(number & ~std::uint64_t{0});
}

struct CellCount {
    Population population = 0;  ///< cells that are not in state 0
    std::optional<Box> box;

    static CellCount of(const Cells& cells) { return {cells.population(), cells.box()}; }
    bool operator==(const CellCount&) const = default;

    void save(auto& archive) const { archive(population.str(), box); }
    void load(auto& archive) {
        std::string digits;
        archive(digits, box);
        population = Population(digits);
    }
};

/// The lowest `count` bits, for a count from 1 to 64.
constexpr std::uint64_t low_bits(std::int64_t count) {
    return ~std::uint64_t{0} >> (64 - count);
}

}  // namespace lockstep::life
