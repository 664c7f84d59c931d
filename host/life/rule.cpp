#include "life/rule.hpp"

#include "io/text.hpp"
#include "life/hensel.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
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

constexpr std::array<std::pair<std::string_view, std::string_view>, 12> well_known{{
    {"life", "b3/s23"},
    {"conwayslife", "b3/s23"},
    {"highlife", "b36/s23"},
    {"seeds", "b2/s"},
    {"day&night", "b3678/s34678"},
    {"dayandnight", "b3678/s34678"},
    {"lifewithoutdeath", "b3/s012345678"},
    {"maze", "b3/s12345"},
    {"diamoeba", "b35678/s5678"},
    {"morley", "b368/s245"},
    {"briansbrain", "/2/3"},
    {"starwars", "345/2/4"},
}};

class RuleParser {
public:
    explicit RuleParser(std::string_view text) : original_(io::trim(text)), text_(io::lower_case(text)) {
        std::erase_if(text_, [](char c) { return io::is_space(c) || c == '\''; });
        for (const auto& [name, spelling] : well_known) {
            if (text_ == name) text_ = spelling;
        }
    }

    Rule parse() {
        refuse_other_families();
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
    [[noreturn]] void fail(std::string_view why) const {
        throw InputError(fmt::format("cannot run the rule '{}': {}", io::printable(original_), why));
    }

    [[noreturn]] void refuse(std::string_view family) const {
        fail(fmt::format("{}; use Golly for it, or give a rule such as B3/S23, 345/2/4 or B2-a/S12", family));
    }

    void refuse_other_families() const {
        const auto numbered = [&](char letter) {
            return text_.size() > 1 && text_[0] == letter && io::is_digit(text_[1]);
        };
        if (text_.empty()) fail("it is empty; give a rule such as B3/S23");
        if (text_.ends_with("history")) refuse("LifeHistory and its kin are not supported");
        if (numbered('r') || (io::is_digit(text_[0]) && std::ranges::count(text_, ',') == 4))
            refuse("Larger than Life rules are not supported");
        if (numbered('w')) refuse("Wolfram's one-dimensional rules are not supported");
        if (text_.starts_with("map")) refuse("MAP rules are not supported");
        const bool foreign_letter = text_.find_first_not_of("0123456789/_-bsgvhaceijknqrtwyz") != std::string::npos;
        const bool starts_well = text_.find_first_of("0123456789/bsg") == 0;
        if (foreign_letter || !starts_well ||
            (text_.find_first_of("0123456789/") == std::string::npos && text_ != "bs"))
            refuse("it is not in a known notation, and rule tables are not supported");
    }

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
        const unsigned seen = rule_.neighbours == 8   ? 0b111'101'111
                              : rule_.neighbours == 6 ? 0b110'101'011
                                                      : 0b010'101'010;
        for (unsigned cells = 0; cells < block::count; ++cells) {
            const Conditions& wanted = (cells & block::centre) != 0 ? survival : birth;
            const auto found = wanted.find(std::popcount(cells & seen));
            rule_.lives[cells] = found != wanted.end() &&
                                 (is_whole(*found) || found->second.find(hensel_letter(cells)) != std::string::npos);
        }
        if (!std::ranges::all_of(birth, is_whole) || !std::ranges::all_of(survival, is_whole)) return;
        Rule::Counts counts;
        for (const auto& [count, letters] : birth) counts.birth |= 1U << count;
        for (const auto& [count, letters] : survival) counts.survival |= 1U << count;
        rule_.counts = counts;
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

    std::string_view original_;
    std::string text_;
    Rule rule_;
};

}  // namespace

std::uint8_t Rule::next_state(const std::array<std::uint8_t, 9>& cells) const {
    unsigned alive = 0;
    for (unsigned i = 0; i < cells.size(); ++i) alive |= (cells[i] == 1 ? 1U : 0U) << i;
    const unsigned state = cells[4];
    if (state <= 1 && lives[alive]) return 1;
    return static_cast<std::uint8_t>(state == 0 || state + 1 == states ? 0 : state + 1);
}

Rule parse_rule(std::string_view text) {
    return RuleParser(text).parse();
}

}  // namespace lockstep::life
