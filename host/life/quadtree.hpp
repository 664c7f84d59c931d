#pragma once

#include "life/snapshot.hpp"
#include "life/window.hpp"

#include <array>

namespace lockstep::life {

/// A square of two-state cells. Bit x of row y is the cell in that column.
struct Bitmap {
    using Row = std::uint32_t;
    static constexpr int level = 5;
    static constexpr int side = 1 << level;

    std::array<Row, side> rows{};

    bool operator==(const Bitmap&) const = default;
};

/// The cells of the plane as a quadtree in which equal squares may be one node, so that memory follows a pattern's
/// variety and not its size. A node of level n is 2^n cells a side. As in Golly's macrocell files, the root's
/// south-east quarter starts at (0, 1).
class Quadtree final : public CellSource {
public:
    /// 0 is empty space of any level. Below `cell_ids`, it is a single cell in that state.
    using Id = std::uint32_t;
    /// North-west, north-east, south-west, south-east.
    using Quarters = std::array<Id, 4>;
    static constexpr Id cell_ids = 256;
    static constexpr int max_level = 63;

    struct Node {
        Population population = 0;
        Box box;  ///< around the cells, counted from the node's own corner
        Quarters quarters{};
        std::uint64_t in_last_row = 0;
        double tiles = 0;  ///< how many tiles are occupied
        int level = 0;
        std::uint32_t bitmap = 0;  ///< unless this is 0, the node has no quarters
    };

    explicit Quadtree(unsigned states);

    /// Adds a node whose quarters are earlier nodes, one level lower.
    Id add(int level, const Quarters& quarters);
    /// Adds a leaf with the cells at the top left of `cells`.
    Id add(int level, const Bitmap& cells);
    void set_root(Id root) { root_ = root; }
    void set_states(unsigned states) { states_ = states; }

    [[nodiscard]] Id root() const { return root_; }
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    [[nodiscard]] std::uint64_t bytes() const { return size() * sizeof(Node) + bitmaps_.size() * sizeof(Bitmap); }
    [[nodiscard]] const Node& operator[](Id id) const { return nodes_[id]; }
    /// The occupied cells of a node of at most a bitmap's level.
    [[nodiscard]] Bitmap bitmap(Id id) const;
    static Point corner_of_root(int level);
    /// A quarter's corner, given the corner of a node of that level.
    static Point corner_of_quarter(Point corner, int level, unsigned quarter);

    [[nodiscard]] CellCount count() const { return {nodes_[root_].population, box()}; }
    [[nodiscard]] double tiles() const { return nodes_[root_].tiles; }
    /// Whether the tree's cells fit 512 MiB once expanded.
    [[nodiscard]] bool can_expand() const;
    /// All the cells. Throws InputError unless `can_expand`.
    [[nodiscard]] Cells cells() const;
    /// The cells of `box`, and some near it.
    [[nodiscard]] Cells cells_meeting(const Box& box) const;

    [[nodiscard]] std::optional<Box> box() const override;
    void for_each_part(const Box& wanted, const Visit& visit) const override;
    [[nodiscard]] const Quadtree* tree() const override { return this; }

    [[nodiscard]] std::vector<std::uint32_t> window_values(const Window& window) const;
    /// Adds the populations of the squares of `side` cells that tile `view`, row by row. A node of at most half that
    /// side is shared out among the squares by area, so the time follows their number.
    void estimate_populations(const Box& view, std::int64_t side, std::span<double> populations) const;

    /// Walks down through the occupied nodes that meet `wanted`, and stops at those of at most that level, or without
    /// quarters, for which it calls `visit(Id, Point corner)`.
    template <class VisitNode>
    void for_each_node(const Box& wanted, int level, VisitNode&& visit) const {
        walk({root_, corner_of_root(nodes_[root_].level)}, wanted, level, visit);
    }

private:
    struct Placed {
        Id id;
        Point corner;
    };

    [[nodiscard]] Box box_of(const Placed& node) const;
    [[nodiscard]] bool meets(const Placed& node, const Box& wanted) const;
    void expand(const Placed& node, Cells& cells) const;
    void visit_rows(const std::vector<Placed>& row, const Box& wanted, const Visit& visit) const;

    template <class VisitNode>
    void walk(const Placed& placed, const Box& wanted, int level, VisitNode&& visit) const {
        if (!meets(placed, wanted)) return;
        const Node& node = nodes_[placed.id];
        if (node.level <= level || node.bitmap != 0) return visit(placed.id, placed.corner);
        for (unsigned i = 0; i < 4; ++i)
            walk({node.quarters[i], corner_of_quarter(placed.corner, node.level, i)}, wanted, level, visit);
    }

    unsigned states_;
    std::vector<Node> nodes_;
    std::vector<Bitmap> bitmaps_{1};
    Id root_ = 0;
};

}  // namespace lockstep::life
