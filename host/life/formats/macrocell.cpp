// Golly's macrocell format: a quadtree whose nodes are numbered from 1 in the order of their lines. 0 is empty space,
// and the last node is the root.

#include "life/formats/source.hpp"
#include "life/quadtree.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::life {
namespace {

class MacrocellReader {
public:
    explicit MacrocellReader(Source& source) : source_(source), nodes_(1) {}

    Pattern read() {
        bool& is_timeline = source_.annotations().has_timeline;
        while (source_.next_line()) {
            const std::string_view line = source_.line();
            if (starts_inline_rule())
                read_inline_rule();
            else if (const auto rule = source_.after("#R"))
                source_.set_rule(*rule);
            else if (const auto generation = source_.after("#G"))
                source_.set_generation(*generation);
            else if (source_.after("#FRAMES"))
                is_timeline = true;
            else if (line.starts_with('#'))
                source_.add_comment(line);
            else if (!line.empty() && !source_.after("[M2]"))
                nodes_.push_back(io::is_digit(line[0]) ? read_branch(line) : read_leaf(line));
        }
        if (is_timeline)
            source_.warn("of its timeline, only the generation that was shown is read");
        else if (std::ranges::count(nodes_, false, &Numbered::used) > 2)  // empty space and the root
            source_.fail(
                "the file is cut short: some nodes are not part of the last one, which must be the whole pattern");
        tree_->set_root(nodes_.back().id);
        tree_->set_states(source_.pattern().automaton.rule.states);
        const Box reach = Box{}.grown(Cells::max_coordinate, Cells::max_coordinate);
        if (!reach.contains(tree_->box().value_or(Box{})))
            source_.fail("the pattern has cells past the limit of 2^61 from the origin");
        Pattern pattern = source_.placed();
        pattern.assign(std::move(tree_));
        return pattern;
    }

private:
    struct Numbered {
        Quadtree::Id id = 0;
        int level = 0;
        bool used = false;  ///< as a quarter of another
    };

    [[nodiscard]] bool starts_inline_rule() const {
        const auto comment = source_.after("#C ");
        const std::string& rule = source_.annotations().rule;
        return comment && starts_rule_file(*comment) && !source_.has_begun() && !rule.empty() &&
               io::trim(comment->substr(5)).starts_with(rule.substr(0, rule.find(':')));
    }

    /// The format has no place for a rule file, so `write_macrocell` gives its lines as the last comments.
    void read_inline_rule() {
        const std::size_t lines_above = source_.line_number() - 1;
        std::string text = std::string(*source_.after("#C")) + '\n';
        for (Source ahead = source_; ahead.next_line() && ahead.after("#C") && !starts_rule_file(*ahead.after("#C"));
             source_.next_line())
            text.append(*ahead.after("#C")) += '\n';
        source_.set_inline_rule(text, lines_above);
    }

    Numbered read_leaf(std::string_view line) {
        Bitmap cells;
        for (Point at; const char& c : line) {
            if (c == '$') {
                at = {0, at.y + 1};
                continue;
            }
            if ((c != '.' && c != '*') || at.x > 7 || at.y > 7) source_.fail_unexpected(&c, "in a leaf of 8 x 8 cells");
            if (c == '*') cells.rows[at.y] |= Bitmap::Row{1} << at.x;
            ++at.x;
        }
        return {tree_->add(3, cells), 3};
    }

    Numbered read_branch(std::string_view line) {
        std::array<std::uint32_t, 5> numbers{};
        for (std::uint32_t& number : numbers) {
            const std::string_view digits = line.substr(0, line.find_first_of(" \t"));
            const auto value = io::to_integer<std::uint32_t>(digits);
            if (!value) source_.fail_at(line.data(), "expected a node: its level and its four quarters");
            number = *value;
            line = io::trim(line.substr(digits.size()));
        }
        // Golly allows a sixth number, and ignores it.
        if (!made_of(line, "0123456789")) source_.fail_unexpected(line.data(), "after a node");
        if (numbers[0] < 1 || numbers[0] > Quadtree::max_level) {
            source_.fail(fmt::format("a node of 2^{} cells a side is outside the limits of 2^1 to 2^{}", numbers[0],
                                     Quadtree::max_level));
        }
        const auto level = static_cast<int>(numbers[0]);
        Quadtree::Quarters quarters{};
        for (unsigned i = 0; i < 4; ++i) quarters[i] = quarter(numbers[i + 1], level);
        return {tree_->add(level, quarters), level};
    }

    Quadtree::Id quarter(std::uint32_t number, int level) {
        const unsigned states = source_.pattern().automaton.rule.states;
        if (level == 1 && number >= states)
            source_.fail(fmt::format("state {} is not among the rule's 0 to {}", number, states - 1));
        if (number == 0 || level == 1) return number;
        if (number >= nodes_.size() || nodes_[number].level != level - 1)
            source_.fail(fmt::format("node {} is not an earlier node of level {}", number, level - 1));
        nodes_[number].used = true;
        return nodes_[number].id;
    }

    Source& source_;
    std::vector<Numbered> nodes_;
    std::shared_ptr<Quadtree> tree_ = std::make_shared<Quadtree>(2);
};

}  // namespace

Pattern read_macrocell(Source& source) {
    return MacrocellReader(source).read();
}

}  // namespace lockstep::life
