#include "life/rules/larger_than_life.hpp"

#include "io/text.hpp"
#include "life/rules/families.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace lockstep::life {
namespace {

using Intervals = std::vector<LargerThanLife::Interval>;

/// The weight of a cell in the neighbourhood that a letter names; nothing for another letter.
std::optional<int> named_weight(char shape, int range, int dx, int dy) {
    const int x = std::abs(dx), y = std::abs(dy);
    switch (shape) {
    case 'm': return 1;
    case 'n': return x + y <= range;
    case 'c': return x * x + y * y <= range * range + range;
    case '2': return x * x + y * y <= range * range;
    case 'b': return (x + y) % 2;
    case 'd': return 1 - (x + y) % 2;
    case '+': return x == 0 || y == 0;
    case 'x': return x == y;
    case '*': return x == 0 || y == 0 || x == y;
    case '#': return x == 1 || y == 1;
    case 'h': return std::abs(dx - dy) <= range;
    case 'a': return x == 0 || y == 0 || dx == dy;
    case '3': return (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0);
    case 'l': return y <= range && x <= 2 * range - (dy < 0 ? y - 1 : y);
    case 'g': return (range + 1 - x) * (range + 1 - y);
    default: return std::nullopt;
    }
}

class LargerThanLifeParser {
public:
    explicit LargerThanLifeParser(std::string_view text) : text_(text) {
        if (const auto evans = io::split(text, ','); io::is_digit(text[0]) && evans.size() == 5)
            text_ = fmt::format("r{},c0,m1,s{}..{},b{}..{},nm", evans[0], evans[3], evans[4], evans[1], evans[2]);
        fields_ = io::split(text_, ',');
    }

    Rule parse() {
        range_ = number(take('r'), 1, 500, "the range");
        const int states = std::max(2, number(take('c'), 0, 256, "the number of states"));
        const bool has_middle = comes('m');
        const int middle = has_middle ? number(take('m'), 0, 1, "M") : 0;
        counting_.survival = intervals('s');
        counting_.birth = intervals('b');
        const std::string_view shape = comes('n') ? take('n') : "m";
        if (next_ != fields_.size() && shape.starts_with('w'))
            throw RuleError("weights for the states are not supported; use Golly for them");
        if (next_ != fields_.size() || shape.empty()) fail_form();
        read_neighbourhood(shape, middle);
        check_counts();

        Rule rule;
        rule.states = states;
        rule.name = name(has_middle ? std::optional(middle) : std::nullopt, states, shape);
        rule.range = counting_.range;
        if (rule.range == 1) return as_table(std::move(rule));
        rule.isotropic = false;
        rule.lives[0] = counting_.lives(false, 0);
        rule.larger_than_life = std::make_shared<LargerThanLife>(std::move(counting_));
        return rule;
    }

private:
    [[noreturn]] static void fail_form() {
        throw RuleError("write a Larger than Life rule as R5,C0,M1,S34..58,B34..45,NM or R5,C2,S33-57,B34-45");
    }

    [[nodiscard]] bool comes(char letter) const { return next_ < fields_.size() && fields_[next_].starts_with(letter); }

    std::string_view take(char letter) {
        if (!comes(letter)) fail_form();
        return fields_[next_++].substr(1);
    }

    static int number(std::string_view digits, int least, int most, std::string_view what) {
        const auto value = io::to_integer<int>(digits);
        if (!value || *value < least || *value > most)
            throw RuleError(
                fmt::format("{} is a number from {} to {}, and not '{}'", what, least, most, io::printable(digits)));
        return *value;
    }

    /// Sorted, and joined where they touch.
    Intervals intervals(char letter) {
        constexpr int most = 1 << 30;
        std::vector<std::string_view> items{take(letter)};
        while (next_ < fields_.size() && fields_[next_].find_first_of("0123456789") == 0)
            items.push_back(fields_[next_++]);
        if (items.size() == 1 && items[0].empty()) return {};
        Intervals listed;
        for (const std::string_view item : items) {
            const std::size_t dots = item.find(".."), mark = std::min(dots, item.find('-'));
            const int first = number(item.substr(0, mark), 0, most, "a count");
            const std::string_view last =
                mark == std::string_view::npos ? item : item.substr(mark + (mark == dots ? 2 : 1));
            listed.push_back({first, number(last, first, most, "the end of an interval")});
        }
        std::ranges::sort(listed, {}, &LargerThanLife::Interval::first);
        Intervals joined;
        for (const auto& interval : listed) {
            if (joined.empty() || interval.first > joined.back().last + 1) joined.push_back(interval);
            joined.back().last = std::max(joined.back().last, interval.last);
        }
        return joined;
    }

    void read_neighbourhood(std::string_view shape, int middle) {
        const char kind = shape[0];
        const bool is_listed = kind == '@' || kind == 'w';
        if (!is_listed && (shape.size() != 1 || !named_weight(kind, 1, 0, 0)))
            throw RuleError(
                "N is followed by one of M N C 2 B D + X * # H A 3 L G, or by @ or W and hexadecimal digits");
        if (const int most = kind == 'l' ? 250 : kind == 'g' ? 50 : 500; range_ > most)
            throw RuleError(fmt::format("the range of this neighbourhood is at most {}", most));
        counting_.is_triangular = shape.ends_with('l');
        // A table of 3 x 3 cells is the same for all cells, so a triangular rule is never given a range of 1.
        counting_.range = kind == 'l' ? 2 * range_ : std::max(range_, counting_.is_triangular ? 2 : 1);
        counting_.weights.resize(counting_.index(counting_.range, counting_.range) + 1);
        if (is_listed) {
            read_weights(kind, shape.substr(1, shape.size() - (shape.ends_with('l') || shape.ends_with('h') ? 2 : 1)));
        } else {
            for (int dy = -range_; dy <= range_; ++dy) {
                for (int dx = -counting_.range; dx <= counting_.range; ++dx)
                    set_weight(dx, dy, *named_weight(kind, range_, dx, dy));
            }
        }
        if (kind != 'w') set_weight(0, 0, middle + (kind == 'g' ? counting_.weight(0, 0) : 0));
    }

    /// A bit for each cell but the middle one after @; a sign and a magnitude of one or two digits after W.
    void read_weights(char kind, std::string_view digits) {
        constexpr std::string_view hexadecimal = "0123456789abcdef";
        const int side = 2 * range_ + 1, cells = side * side;
        const int bits = kind == '@' ? 1 : std::ssize(digits) == cells ? 4 : 8;
        if (std::ssize(digits) != cells * bits / 4 || digits.find_first_not_of(hexadecimal) != std::string_view::npos) {
            throw RuleError(kind == '@'
                                ? fmt::format("at this range N@ takes {} hexadecimal digits", cells / 4)
                                : fmt::format("at this range NW takes {} or {} hexadecimal digits", cells, 2 * cells));
        }
        int next_bit = 0;
        for (int cell = 0; cell < cells; ++cell) {
            if (kind == '@' && cell == cells / 2) continue;
            int value = 0;
            for (int i = 0; i < bits; ++i, ++next_bit)
                value = 2 * value + static_cast<int>(hexadecimal.find(digits[next_bit / 4]) >> (3 - next_bit % 4) & 1);
            const int sign = 1 << (bits - 1);
            set_weight(cell % side - range_, cell / side - range_, bits > 1 && value >= sign ? sign - value : value);
        }
    }

    void set_weight(int dx, int dy, int weight) {
        counting_.weights[counting_.index(dx, dy)] = static_cast<std::int16_t>(weight);
    }

    void check_counts() const {
        int most = counting_.weight(0, 0) == 0 ? 1 : 0;  // Golly allows for the middle cell in any case
        for (const int weight : counting_.weights) most += std::max(weight, 0);
        for (const Intervals* list : {&counting_.survival, &counting_.birth}) {
            if (!list->empty() && list->back().last > most)
                throw RuleError(fmt::format("its neighbourhood is too small for a count of {}", list->back().last));
        }
    }

    [[nodiscard]] std::string name(std::optional<int> middle, int states, std::string_view shape) const {
        const auto spelled = [&](const Intervals& list) {
            std::vector<std::string> items;
            for (const auto& [first, last] : list)
                items.push_back(first == last && !middle ? std::to_string(first)
                                                         : fmt::format("{}{}{}", first, middle ? ".." : "-", last));
            return fmt::format("{}", fmt::join(items, ","));
        };
        std::string letters(shape);
        for (char& c : letters) {
            if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
        }
        return fmt::format("R{},C{},{}S{},B{}{}", range_, middle && states == 2 ? 0 : states,
                           middle ? fmt::format("M{},", *middle) : "", spelled(counting_.survival),
                           spelled(counting_.birth), middle || letters != "M" ? ",N" + letters : "");
    }

    [[nodiscard]] Rule as_table(Rule rule) const {
        for (unsigned cells = 0; cells < block::count; ++cells) {
            int count = 0;
            for (unsigned place = 0; place < 9; ++place)
                count += (cells >> place & 1) != 0 ? counting_.weights[place] : 0;
            rule.lives[cells] = counting_.lives((cells & block::centre) != 0, count);
        }
        classify_table(rule);
        return rule;
    }

    std::string text_;
    std::vector<std::string_view> fields_;
    std::size_t next_ = 0;
    int range_ = 1;  ///< as written
    LargerThanLife counting_;
};

}  // namespace

Rule parse_larger_than_life(std::string_view text) {
    return LargerThanLifeParser(text).parse();
}

}  // namespace lockstep::life
