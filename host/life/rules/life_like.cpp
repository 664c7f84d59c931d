// Life-like, Generations and isotropic non-totalistic rules.

#include "io/text.hpp"
#include "life/hensel.hpp"
#include "life/rules/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

namespace lockstep::life {
namespace {

/// For each number of neighbours that a rule lists, the letters that it admits.
using Conditions = std::map<unsigned, std::string>;

/// A rule's fields, whatever their order and spelling were.
struct Fields {
    std::optional<std::string> birth, survival, states;
};

class RuleParser {
public:
    explicit RuleParser(std::string_view text) : text_(text) {}

    Rule parse() {
        if (text_.ends_with('v') || text_.ends_with('h')) {
            rule_.neighbours = text_.back() == 'v' ? 4 : 6;
            text_.pop_back();
        }
        const Fields fields = text_.find_first_of("bs") == std::string::npos ? positional_fields() : labelled_fields();
        if (fields.states) {
            const auto states = io::to_integer<unsigned>(*fields.states);
            if (!states || *states < 2 || *states > 256) fail("a Generations rule has 2 to 256 states");
            rule_.states = *states;
        }
        const Conditions birth = conditions(fields.birth.value_or(""));
        const Conditions survival = conditions(fields.survival.value_or(""));
        fill_table(birth, survival);
        rule_.name = rule_.states == 2 ? fmt::format("B{}/S{}", spelled(birth), spelled(survival))
                                       : fmt::format("{}/{}/{}", spelled(survival), spelled(birth), rule_.states);
        if (rule_.neighbours != 8) rule_.name += rule_.neighbours == 4 ? 'V' : 'H';
        return rule_;
    }

private:
    [[noreturn]] static void fail(const std::string& why) { throw RuleError(why); }

    /// 23/3 and 345/2/4.
    [[nodiscard]] Fields positional_fields() const {
        const auto parts = io::split(text_, '/');
        if (parts.size() < 2 || parts.size() > 3) fail("write it as B3/S23, 23/3 or, with a number of states, 345/2/4");
        Fields fields{std::string(parts[1]), std::string(parts[0])};
        if (parts.size() == 3) fields.states = parts[2].substr(parts[2].find_first_of("cg") == 0 ? 1 : 0);
        return fields;
    }

    /// B3/S23, s23b3, B2/S345/C4, B2/S345/4 and g4b2s345.
    [[nodiscard]] Fields labelled_fields() const {
        Fields fields;
        std::optional<std::string>* current = nullptr;
        const auto start = [&](std::optional<std::string>& field) {
            if (field) fail("it gives births, survivals or the number of states twice");
            current = &field;
            field.emplace();
        };
        for (const char c : text_) {
            if (c == '/' || c == '_') {
                current = nullptr;
            } else if (c == 'b' || c == 's') {
                start(c == 'b' ? fields.birth : fields.survival);
            } else if (c == 'g' || (c == 'c' && current == nullptr)) {
                start(fields.states);
            } else {
                if (current == nullptr && !(fields.birth && fields.survival)) fail("label both lists, as in B3/S23");
                if (current == nullptr) start(fields.states);
                **current += c;
            }
        }
        return fields;
    }

    [[nodiscard]] Conditions conditions(std::string_view list) const {
        Conditions result;
        while (!list.empty()) {
            if (!io::is_digit(list[0])) fail(fmt::format("'{}' must follow a number of neighbours", list[0]));
            const unsigned count = list[0] - '0';
            if (count > rule_.neighbours) fail(fmt::format("a cell has only {} neighbours", rule_.neighbours));
            const std::string_view letters = list.substr(1, list.find_first_of("0123456789", 1) - 1);
            list.remove_prefix(1 + letters.size());
            const bool negated = letters.starts_with('-');
            check_letters(count, letters);
            std::string admitted;
            for (const char letter : hensel_letters(count)) {
                const bool named = letters.find(letter) != std::string_view::npos;
                if (letters.empty() || named != negated || result[count].find(letter) != std::string::npos)
                    admitted += letter;
            }
            result[count] = admitted;
            if (admitted.empty() && negated) result.erase(count);
        }
        return result;
    }

    void check_letters(unsigned count, std::string_view letters) const {
        if (letters.empty()) return;
        if (rule_.neighbours != 8) fail("letters are supported only with eight neighbours");
        if (letters == "-") fail("letters must follow a '-'");
        const std::string known = hensel_letters(count);
        for (const char letter : letters.substr(letters.starts_with('-') ? 1 : 0)) {
            if (known.find(letter) == std::string::npos)
                fail(fmt::format("{} neighbours have no letter '{}' (theirs are: {})", count, letter,
                                 known.empty() ? "none" : known));
        }
    }

    void fill_table(const Conditions& birth, const Conditions& survival) {
        const unsigned seen = block::neighbours(rule_.neighbours);
        for (unsigned cells = 0; cells < block::count; ++cells) {
            const Conditions& wanted = (cells & block::centre) != 0 ? survival : birth;
            const auto found = wanted.find(std::popcount(cells & seen));
            rule_.lives[cells] = found != wanted.end() &&
                                 (is_whole(*found) || found->second.find(hensel_letter(cells)) != std::string::npos);
        }
        classify_table(rule_);
    }

    static bool is_whole(const Conditions::value_type& condition) {
        return condition.second == hensel_letters(condition.first);
    }

    static std::string spelled(const Conditions& list) {
        std::string text;
        for (const auto& [count, letters] : list) {
            std::string others = "-";
            std::ranges::set_difference(hensel_letters(count), letters, std::back_inserter(others));
            text += std::to_string(count) + (others == "-" ? "" : others.size() < letters.size() ? others : letters);
        }
        return text;
    }

    std::string text_;
    Rule rule_;
};

}  // namespace

Rule parse_life_like(std::string_view text) {
    return RuleParser(text).parse();
}

}  // namespace lockstep::life
