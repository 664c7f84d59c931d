#include "life/rules/rule_text.hpp"

#include "io/error.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::life {

std::string RuleText::next_section() {
    while (next_line()) {
    }
    if (!std::exchange(at_next_section_, false)) return {};
    section_line_ = lines_.number();
    return io::lower_case(words("").front());
}

bool RuleText::next_line() {
    while (!at_next_section_ && lines_.next()) {
        at_next_section_ = line().starts_with('@');
        if (!at_next_section_ && !line().empty()) return true;
    }
    return false;
}

std::string_view RuleText::line() const {
    return io::trim(lines_.text().substr(0, lines_.text().find('#')));
}

std::vector<std::string_view> RuleText::words(std::string_view separators) const {
    const auto separates = [&](char c) { return io::is_space(c) || separators.find(c) != std::string_view::npos; };
    std::vector<std::string_view> found;
    for (std::string_view rest = line(); !rest.empty();) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if(rest, separates) - rest.begin());
        if (length != 0) found.push_back(rest.substr(0, length));
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return found;
}

unsigned RuleText::number(std::string_view word, unsigned least, unsigned most, std::string_view what) const {
    const auto value = io::to_integer<unsigned>(word);
    if (!value || *value < least || *value > most)
        fail_at(word, fmt::format("expected {} from {} to {}, and found '{}'", what, least, most, io::printable(word)));
    return *value;
}

void RuleText::fail_at(std::string_view word, std::string_view problem) const {
    throw input_error("{}:{}:{}: {}", name_, lines_.number(), word.data() - lines_.text().data() + 1, problem);
}

void RuleText::fail_section(std::string_view problem) const {
    throw input_error("{}:{}:1: {}", name_, section_line_, problem);
}

}  // namespace lockstep::life
