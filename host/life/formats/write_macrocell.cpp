#include "io/text.hpp"
#include "life/formats/write.hpp"
#include "life/hashlife/forest.hpp"
#include "life/rules/rule_file.hpp"

#include <fmt/format.h>

namespace lockstep::life {
namespace {

/// Gives each distinct node a line, after those of its quarters.
class MacrocellWriter {
public:
    /// Without `has_leaves`, two states too are written as nodes down to single cells.
    MacrocellWriter(io::OutputFile& file, const Quadtree& tree, bool has_leaves)
        : file_(file), tree_(tree), has_leaves_(has_leaves), numbers_(tree.size()) {}

    /// Returns the node's number, or a single cell's state.
    std::uint32_t write(Quadtree::Id id) {
        if (id < Quadtree::cell_ids) return id;
        if (numbers_[id] != 0) return numbers_[id];
        const Quadtree::Node& node = tree_[id];
        if (node.bitmap != 0) return numbers_[id] = write_part(tree_.bitmap(id), node.level, {});
        Quadtree::Quarters quarters{};
        for (unsigned i = 0; i < 4; ++i) quarters[i] = write(node.quarters[i]);
        return numbers_[id] = write_line(branch(node.level, quarters));
    }

private:
    static std::string branch(int level, const Quadtree::Quarters& quarters) {
        return fmt::format("{} {}\n", level, fmt::join(quarters, " "));
    }

    static std::string leaf(const Bitmap& cells, Point corner) {
        std::string line;
        for (std::int64_t y = corner.y; y < corner.y + 8; ++y) {
            for (unsigned row = cells.rows[y] >> corner.x & 0xFF; row != 0; row /= 2) line += row % 2 == 1 ? '*' : '.';
            line += '$';
        }
        const std::size_t last = line.rfind('*');
        return last == std::string::npos ? "" : line.substr(0, last + 2) + '\n';
    }

    std::uint32_t write_part(const Bitmap& cells, int level, Point corner) {
        if (level == 0) return cells.rows[corner.y] >> corner.x & 1U;
        const bool is_leaf = has_leaves_ && level == 3;
        Quadtree::Quarters quarters{};
        for (unsigned i = 0; i < 4 && !is_leaf; ++i)
            quarters[i] = write_part(cells, level - 1, Quadtree::corner_of_quarter(corner, level, i));
        if (!is_leaf && quarters == Quadtree::Quarters{}) return 0;
        const auto [entry, fresh] = parts_.try_emplace(is_leaf ? leaf(cells, corner) : branch(level, quarters));
        if (fresh) entry->second = write_line(entry->first);
        return entry->second;
    }

    std::uint32_t write_line(const std::string& line) {
        file_.write(line);
        return ++lines_;
    }

    io::OutputFile& file_;
    const Quadtree& tree_;
    bool has_leaves_;
    std::vector<std::uint32_t> numbers_;
    std::unordered_map<std::string, std::uint32_t> parts_{{"", 0}};  ///< of bitmaps, by their lines
    std::uint32_t lines_ = 0;
};

}  // namespace

void write_macrocell(io::OutputFile& file, const Snapshot& pattern, Comments comments) {
    file.write(fmt::format("[M2] (Lockstep)\n#R {}\n#G {}\n", pattern.automaton.name(), pattern.generation));
    for (const std::string& comment : comments) file.write(comment + '\n');
    if (const auto& rule = pattern.automaton.rule.file; rule && rule->is_inline()) {
        for (io::Lines lines(rule->inline_text()); lines.next();) file.write(fmt::format("#C {}\n", lines.text()));
    }
    const auto tree = hashlife::to_quadtree(pattern);
    // Golly runs a rule file with an algorithm that reads no leaves of 8 x 8 cells.
    MacrocellWriter(file, *tree, !pattern.automaton.rule.file).write(tree->root());
}

}  // namespace lockstep::life
