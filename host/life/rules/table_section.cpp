// A rule file's @TABLE: transitions with variables and symmetries, of which the first that matches decides. They are
// laid over a tree that changes nothing, from the last to the first.

#include "life/rules/rule_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <functional>
#include <set>
#include <unordered_map>

namespace lockstep::life {
namespace table {
namespace {

using Node = TreeBuilder::Node;
using StateSet = std::bitset<256>;

struct Symmetry {
    std::string_view name;
    unsigned rotations = 1;
    bool reflects = false, permutes = false;
};

struct Neighbourhood {
    std::string_view name;
    std::vector<std::uint8_t> order;  ///< of a transition's inputs: the centre, then clockwise
    std::vector<Symmetry> symmetries;
};

std::vector<Neighbourhood> neighbourhoods() {
    using namespace compass;
    const Symmetry none{"none"}, permute{"permute", 1, false, true}, reflect{"reflect_horizontal", 1, true};
    const Symmetry rotate4{"rotate4", 4}, rotate4reflect{"rotate4reflect", 4, true};
    return {{"vonNeumann", {centre, north, east, south, west}, {none, rotate4, rotate4reflect, reflect, permute}},
            {"Moore",
             {centre, north, north_east, east, south_east, south, south_west, west, north_west},
             {none, rotate4, {"rotate8", 8}, rotate4reflect, {"rotate8reflect", 8, true}, reflect, permute}},
            {"hexagonal",
             {centre, north, east, south_east, south, west, north_west},
             {none, {"rotate2", 2}, {"rotate3", 3}, {"rotate6", 6}, {"rotate6reflect", 6, true}, permute}},
            {"oneDimensional", {centre, west, east}, {none, {"reflect", 2}, permute}}};
}

/// A state, or a variable.
struct Term {
    const std::vector<unsigned>* values;
    int bound = -1;  ///< which of the transition's bound variables it is
};

struct Transition {
    std::vector<Term> terms;                          ///< the inputs, then the output
    std::vector<const std::vector<unsigned>*> bound;  ///< the variables that occur more than once, by name
    std::uint64_t cases = 1;                          ///< the combinations of their values
};

class Compiler {
public:
    Compiler(const RuleText& text, unsigned states, const Neighbourhood& neighbourhood, const Symmetry& symmetry)
        : text_(text), states_(states), levels_(neighbourhood.order.size()), symmetry_(symmetry),
          builder_(states, neighbourhood.order) {
        root_ = builder_.add_function(
            0U, [](unsigned own, unsigned place, unsigned state) { return place == compass::centre ? state : own; },
            std::identity());
    }

    void lay_over(const Transition& transition) {
        std::vector<StateSet> sets(levels_);
        for (std::size_t i = 0; i < levels_; ++i) {
            for (const unsigned state : *transition.terms[i].values) sets[i].set(state);
        }
        // In Golly's order, which decides between the symmetric images of different cases.
        for (std::uint64_t number = transition.cases; number-- > 0;) {
            std::vector<unsigned> chosen;
            for (std::uint64_t rest = number; const auto* values : transition.bound) {
                chosen.push_back((*values)[rest % values->size()]);
                rest /= values->size();
            }
            for (std::size_t i = 0; i < levels_; ++i) {
                if (const int bound = transition.terms[i].bound; bound >= 0) sets[i].reset().set(chosen[bound]);
            }
            const Term& output = transition.terms.back();
            output_ = output.bound >= 0 ? chosen[output.bound] : output.values->front();
            lay_images_over(sets);
        }
    }

    [[nodiscard]] RuleTree tree() const { return builder_.tree(root_); }

private:
    static constexpr std::uint64_t max_work = std::uint64_t{1} << 29;  ///< a few seconds
    static constexpr std::size_t max_entries = std::size_t{1} << 25;

    void lay_images_over(const std::vector<StateSet>& sets) {
        const std::size_t ring = levels_ - 1;
        std::vector<std::vector<StateSet>> done;
        for (unsigned image = 0; image < symmetry_.rotations * (symmetry_.reflects ? 2 : 1); ++image) {
            inputs_ = sets;
            for (std::size_t i = 0; i < ring; ++i) {
                const std::size_t turned = (i + image * ring / symmetry_.rotations) % ring;
                inputs_[1 + i] = sets[1 + (image < symmetry_.rotations ? turned : (ring - turned) % ring)];
            }
            if (std::ranges::find(done, inputs_) != done.end()) continue;
            done.push_back(inputs_);
            known_ = decltype(known_)();
            root_ = overlaid(root_, 0, 0);
        }
        if (builder_.entries() > 2 * kept_entries_ + (1U << 20)) {
            root_ = builder_.keep_only(root_);
            kept_entries_ = builder_.entries();
        }
    }

    /// `node` with the output wherever the cells from `level` on match the inputs that are not in `used`.
    Node overlaid(Node node, std::size_t level, unsigned used) {
        if (level == levels_) return output_;
        const std::uint64_t key = std::uint64_t{node} << 16 | used;
        if (const auto found = known_.find(key); found != known_.end()) return found->second;
        work_ += states_ + 64;
        if (work_ > max_work || builder_.entries() > max_entries)
            text_.fail_section("this table is too intricate to be turned into a tree; use Golly for it");
        std::vector<Node> children(builder_.children(node).begin(), builder_.children(node).end());
        const bool any_input = symmetry_.permutes && level > 0;
        for (std::size_t input = any_input ? 1 : level; input <= (any_input ? levels_ - 1 : level); ++input) {
            if (!is_first_of_its_kind(input, used)) continue;
            for (unsigned state = 0; state < states_; ++state) {
                if (inputs_[input][state]) children[state] = overlaid(children[state], level + 1, used | 1U << input);
            }
        }
        return known_[key] = builder_.add(children);
    }

    /// Among the unused inputs. Trying equal ones in another order would match the same cells.
    [[nodiscard]] bool is_first_of_its_kind(std::size_t input, unsigned used) const {
        for (std::size_t earlier = 1; earlier < input; ++earlier) {
            if ((used >> earlier & 1) == 0 && inputs_[earlier] == inputs_[input]) return false;
        }
        return (used >> input & 1) == 0;
    }

    const RuleText& text_;
    unsigned states_;
    std::size_t levels_;
    Symmetry symmetry_;
    TreeBuilder builder_;
    Node root_ = 0;
    std::size_t kept_entries_ = 0;
    std::uint64_t work_ = 0;

    std::vector<StateSet> inputs_;
    unsigned output_ = 0;
    std::unordered_map<std::uint64_t, Node> known_;
};

class Reader {
public:
    explicit Reader(RuleText& text) : text_(text) {}

    RuleTree read() {
        while (text_.next_line()) {
            if (is_descriptor()) {
                read_descriptor();
                continue;
            }
            if (!is_described()) text_.fail_at(text_.line(), descriptors_come_first);
            const auto words = text_.words(",={}");
            if (!words.empty() && io::lower_case(words[0]) == "var")
                read_variable(words);
            else
                read_transition();
        }
        if (!is_described()) text_.fail_section(descriptors_come_first);
        Compiler compiler(text_, states_, *neighbourhood_, *symmetry_);
        std::for_each(transitions_.rbegin(), transitions_.rend(), [&](const auto& each) { compiler.lay_over(each); });
        return compiler.tree();
    }

private:
    static constexpr std::string_view descriptors_come_first =
        "a table starts with n_states:, neighborhood: and symmetries:, once each and in that order";
    static constexpr std::uint64_t max_cases = 1U << 20;

    [[nodiscard]] bool is_described() const { return states_ != 0 && symmetry_; }

    /// The remark after a transition may have a colon too.
    [[nodiscard]] bool is_descriptor() const {
        const std::size_t colon = text_.line().find(':');
        return colon != std::string_view::npos &&
               (!is_described() ||
                io::trim(text_.line().substr(0, colon)).find_first_of(", \t0123456789") == std::string_view::npos);
    }

    template <class Named>
    [[nodiscard]] Named choose(std::string_view word, const std::vector<Named>& choices) const {
        std::vector<std::string_view> names;
        for (const Named& choice : choices) {
            if (io::lower_case(choice.name) == io::lower_case(word)) return choice;
            names.push_back(choice.name);
        }
        text_.fail_at(word, fmt::format("'{}' is not one of {}", io::printable(word), fmt::join(names, ", ")));
    }

    void read_descriptor() {
        const auto words = text_.words(":");
        const std::string key = words.size() == 2 ? io::lower_case(words[0]) : "";
        if (key == "n_states" && states_ == 0)
            states_ = text_.number(words[1], 2, 256, "a number of states");
        else if ((key == "neighborhood" || key == "neighbourhood") && !neighbourhood_)
            neighbourhood_ = choose(words[1], neighbourhoods());
        else if (key == "symmetries" && neighbourhood_ && !symmetry_)
            symmetry_ = choose(words[1], neighbourhood_->symmetries);
        else
            text_.fail_at(text_.line(), descriptors_come_first);
    }

    const std::vector<unsigned>* values_of(std::string_view word) {
        if (const auto found = variables_.find(word); found != variables_.end()) return found->second;
        if (!io::is_digit(word[0]))
            text_.fail_at(word,
                          fmt::format("'{}' is neither a state nor a variable defined above", io::printable(word)));
        return &*lists_.insert({text_.number(word, 0, states_ - 1, "a state")}).first;
    }

    void read_variable(const std::vector<std::string_view>& words) {
        if (words.size() < 3) text_.fail_at_end("write a variable as var a={0,1,2}");
        std::vector<unsigned> values;
        StateSet listed;
        for (const std::string_view word : std::span(words).subspan(2)) {
            for (const unsigned state : *values_of(word)) {
                if (!listed[state]) values.push_back(state);
                listed.set(state);
            }
        }
        variables_[words[1]] = &*lists_.insert(std::move(values)).first;
    }

    /// As in Golly, whatever follows the last entry is a remark, even without a space.
    [[nodiscard]] std::vector<std::string_view> terms_of_line() const {
        const std::size_t count = neighbourhood_->order.size() + 1;
        auto words = text_.words(",");
        const auto digits_of = [](std::string_view word) {
            return word.substr(0, word.find_first_not_of("0123456789"));
        };
        if (const std::string_view digits = words.empty() ? "" : digits_of(words[0]);
            states_ <= 10 && !digits.empty() && !variables_.contains(words[0]) &&
            (words.size() == 1 || digits.size() >= count)) {
            words.clear();
            for (std::size_t i = 0; i < digits.size(); ++i) words.push_back(digits.substr(i, 1));
        }
        if (words.size() < count) {
            text_.fail_at_end(fmt::format("a transition in the {} neighborhood has {} entries, and this has {}",
                                          neighbourhood_->name, count, words.size()));
        }
        words.resize(count);
        if (std::string_view& last = words.back(); io::is_digit(last[0]) && !variables_.contains(last))
            last = digits_of(last);
        return words;
    }

    void read_transition() {
        const auto words = terms_of_line();
        Transition transition;
        std::map<std::string_view, int> bound;
        for (const std::string_view word : words) {
            transition.terms.push_back({values_of(word)});
            if (variables_.contains(word) && std::ranges::count(words, word) > 1) bound[word] = 0;
        }
        for (auto& [name, number] : bound) {
            number = static_cast<int>(transition.bound.size());
            transition.bound.push_back(variables_[name]);
            transition.cases *= variables_[name]->size();
        }
        if (transition.cases > max_cases)
            text_.fail_at(text_.line(),
                          "the repeated variables stand for more than 2^20 transitions, which is the limit");
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (bound.contains(words[i])) transition.terms[i].bound = bound[words[i]];
        }
        if (const Term& output = transition.terms.back(); output.bound < 0 && output.values->size() > 1)
            text_.fail_at(words.back(), "a variable can be the output only if it is also an input");
        transitions_.push_back(std::move(transition));
    }

    RuleText& text_;
    unsigned states_ = 0;
    std::optional<Neighbourhood> neighbourhood_;
    std::optional<Symmetry> symmetry_;
    std::set<std::vector<unsigned>> lists_;  ///< what the terms and the variables point to
    std::map<std::string_view, const std::vector<unsigned>*> variables_;
    std::vector<Transition> transitions_;
};

}  // namespace
}  // namespace table

RuleTree read_table_section(RuleText& text) {
    return table::Reader(text).read();
}

}  // namespace lockstep::life
