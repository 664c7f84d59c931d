#include "formula/listing.hpp"

#include "io/text.hpp"
#include "runtime/source_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::formula {
namespace {

constexpr std::string_view node_mark = "//@";
constexpr std::string_view word_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// The number that a text starts with, if `opencl_literal` wrote it.
std::optional<Number> literal_at(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, Type>, 4> starts{{{"as_float(0x", Type::f32},
                                                                       {"as_double(0x", Type::f64},
                                                                       {"as_long(0x", Type::i64},
                                                                       {"as_ulong(0x", Type::u64}}};
    for (const auto& [start, type] : starts) {
        if (!text.starts_with(start)) continue;
        std::uint64_t bits = 0;
        const char* const end = std::from_chars(&text[start.size()], text.data() + text.size(), bits, 16).ptr;
        if (text.substr(end - text.data()).starts_with(type == Type::f32 ? "U)" : "UL)")) return Number{type, {bits}};
    }
    return std::nullopt;
}

}  // namespace

std::uint32_t line_of(const Formula& formula, const Node& node) {
    if (!formula.script || node.offset == 0) return 0;
    const std::string_view before = std::string_view(formula.script->text).substr(0, node.offset - 1);
    return static_cast<std::uint32_t>(std::ranges::count(before.substr(before.rfind('\f') + 1), '\n') + 1);
}

Listing::Listing(const Formula& formula)
    : formula_(formula), is_wanted_(formula.script && runtime::SourceLog::is_listening()) {}

std::string Listing::mark(std::uint32_t place) const {
    return is_wanted_ ? fmt::format("{}{}\n", node_mark, place) : "";
}

/// The text has been parsed, so before its first # it has no character that could continue or end a comment.
std::string Listing::quotation(const Node& node) const {
    const std::string_view rest = std::string_view(formula_.script->text).substr(node.offset - 1, 200);
    return fmt::format("// line {}: {}", line_of(formula_, node),
                       io::trim(rest.substr(0, rest.find_first_of(";{}#\r\n\f"))));
}

std::string Listing::renamed(std::string_view word) const {
    if (const auto alias = aliases_.find(word); alias != aliases_.end())
        return fmt::format("{}_{}", alias->second, word);
    const auto place = word.starts_with('v') ? io::to_integer<std::size_t>(word.substr(1)) : std::nullopt;
    const std::uint32_t name = place ? formula_.nodes.at(*place).name : 0;
    return name != 0 ? fmt::format("{}_{}", formula_.script->names.at(name - 1), word) : std::string(word);
}

std::string Listing::with_names(std::string_view line) const {
    std::string result;
    while (!line.empty()) {
        std::size_t length = std::max<std::size_t>(1, std::min(line.find_first_not_of(word_characters), line.size()));
        if (const auto number = literal_at(line)) {
            length = line.find(')') + 1;
            result += number->type == Type::i64 && number->fits(Type::u32)
                          ? to_string(*number) + "L"
                          : fmt::format("{} /* {} */", line.substr(0, length), to_string(*number));
        } else {
            result += renamed(line.substr(0, length));
        }
        line.remove_prefix(length);
    }
    return result;
}

std::string Listing::of(std::string function) const {
    if (!is_wanted_) return function;
    std::string result = fmt::format("\n{}\n", runtime::SourceLog::users_part);
    for (const auto& [word, name] : aliases_) result += fmt::format("#define {} {}\n", renamed(word), word);
    std::ptrdiff_t depth = 0;
    std::uint32_t quoted = 0;
    for (io::Lines lines(function); lines.next();) {
        const std::string_view line = io::trim(lines.text());
        const std::string indent(4 * std::max<std::ptrdiff_t>(0, depth - (line.starts_with('}') ? 1 : 0)), ' ');
        if (line.starts_with(node_mark)) {
            const Node& node = formula_.nodes.at(*io::to_integer<std::size_t>(line.substr(node_mark.size())));
            if (node.offset != 0 && std::exchange(quoted, node.offset) != node.offset)
                result += indent + quotation(node) + '\n';
        } else if (!line.empty()) {
            result += indent + with_names(line) + '\n';
            depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
        }
    }
    return result;
}

}  // namespace lockstep::formula
