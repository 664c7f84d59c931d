#include "array/raw/source.hpp"

#include "io/error.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace lockstep::array::raw {
namespace {

namespace fs = std::filesystem;

/// Without whatever would end a string literal, or start an escape or a trigraph in one.
std::string quotable(const fs::path& path) {
    std::string text = path.generic_string();
    for (char& c : text)
        if (c == '"' || c == '\\' || c == '?' || static_cast<unsigned char>(c) < ' ') c = '_';
    return text;
}

bool is_in_word(char c) {
    return c == '_' || io::is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/// Whether a /* comment is open at the end of the line.
bool ends_in_comment(std::string_view line, bool is_open) {
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const std::string_view pair = line.substr(i, 2);
        if (quote != 0) {
            quote = line[i] == quote ? '\0' : quote;
            i += line[i] == '\\' ? 1 : 0;
        } else if (pair == (is_open ? "*/" : "/*")) {
            is_open = !is_open;
            ++i;
        } else if (!is_open && pair == "//") {
            break;
        } else if (!is_open && (line[i] == '"' || line[i] == '\'')) {
            quote = line[i];
        }
    }
    return is_open;
}

struct Directive {
    std::string_view word, rest;
};

Directive directive_in(std::string_view line) {
    line = io::trim(line);
    if (!line.starts_with('#')) return {};
    line = io::trim(line.substr(1));
    const std::size_t length = std::ranges::find_if_not(line, is_in_word) - line.begin();
    return {line.substr(0, length), io::trim(line.substr(length))};
}

std::size_t find_call(std::string_view text, std::string_view function) {
    for (std::size_t at = text.find(function); at != std::string_view::npos; at = text.find(function, at + 1)) {
        if ((at == 0 || !is_in_word(text[at - 1])) && io::trim(text.substr(at + function.size(), 80)).starts_with('('))
            return at;
    }
    return std::string_view::npos;
}

/// Reads ":12" from the start of `text`. 0 if that is not there.
std::size_t take_number(std::string_view& text) {
    if (!text.starts_with(':')) return 0;
    const std::size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
    const auto number = io::to_integer<std::size_t>(text.substr(1, end - 1));
    if (number) text.remove_prefix(end);
    return number.value_or(0);
}

/// Clang puts "error: " behind the place, and PoCL before it. PoCL also adds where a macro was spelled.
std::string complaint(std::string_view before, std::string_view after) {
    if (after.starts_with(" <Spelling=")) after.remove_prefix(std::min(after.find(">:"), after.size() - 1) + 1);
    if (after.starts_with(':')) after.remove_prefix(1);
    return fmt::format("{}{}", before.ends_with(": ") ? before : "", io::trim(after));
}

/// Oclgrind's compiler calls every text input.cl, and counts its lines without regard to the marks.
std::string by_marks(std::string_view message, std::string_view built) {
    constexpr std::string_view unnamed = "input.cl", mark = "#line ";
    std::string_view rest = message.substr(message.starts_with(unnamed) ? unnamed.size() : message.size());
    const std::size_t line = take_number(rest);
    std::string place;
    for (io::Lines lines(built); lines.next() && lines.number() < line;) {
        const std::vector<std::string_view> parts = io::split(lines.text(), '"');
        if (!lines.text().starts_with(mark) || parts.size() != 3) continue;
        const std::size_t first = io::to_integer<std::size_t>(io::trim(parts[0].substr(mark.size()))).value_or(1);
        place = fmt::format("{}:{}", parts[1], first + line - lines.number() - 1);
    }
    return place.empty() ? std::string(message) : place.append(rest);
}

}  // namespace

class Source::Paster {
public:
    Paster(Source& source, std::span<const fs::path> folders, const Reader& read)
        : source_(source), folders_(folders), read_(read) {}

    void paste(const fs::path& path, std::string_view contents) {
        const std::string name = quotable(path);
        if (contents.find('\0') != std::string_view::npos)
            throw input_error("{} is not plain text; save it as UTF-8, not as UTF-16", name);
        if (open_.size() == 100) throw input_error("{}: includes are nested over 100 deep", name);
        const auto file = source_.files_.try_emplace(name, io::without_byte_order_mark(contents)).first;
        const std::size_t number = numbers_.try_emplace(name, numbers_.size()).first->second;
        open_.push_back(name);
        bool is_guarded = false, in_comment = false, is_continued = false, needs_mark = true;
        for (io::Lines lines(file->second); lines.next();) {
            std::string_view line = lines.text();
            const bool starts_afresh = !in_comment && !is_continued;
            const Directive directive = starts_afresh ? directive_in(line) : Directive();
            in_comment = ends_in_comment(line, in_comment);
            is_continued = io::trim(line).ends_with('\\');
            if (directive.word == "pragma" && directive.rest.starts_with("once") && !is_guarded) {
                source_.text_ += fmt::format("#ifndef LOCKSTEP_ONCE_{0}\n#define LOCKSTEP_ONCE_{0}\n", number);
                line = directive.rest.substr(4);
                is_guarded = needs_mark = true;
            } else if (const auto rest = directive.word == "include" ? include(path, directive.rest) : std::nullopt) {
                line = *rest;
                needs_mark = true;
            }
            if (starts_afresh && std::exchange(needs_mark, false))
                source_.text_ += fmt::format("#line {} \"{}\"\n", lines.number(), name);
            source_.text_.append(line).push_back('\n');
            // The compiler has not seen the marks in a branch that it skipped.
            needs_mark =
                needs_mark || (numbers_.size() > 1 && (directive.word.starts_with("el") || directive.word == "endif"));
        }
        source_.text_ += is_guarded ? "\n#endif\n" : "\n";
        open_.pop_back();
        if (source_.text_.size() > max_bytes)
            throw input_error("{} has over {} MiB with its includes", source_.name_, max_bytes >> 20);
    }

private:
    /// Gives what follows the header's name, or nothing if the header was not found.
    std::optional<std::string_view> include(const fs::path& from, std::string_view operand) {
        const std::size_t end = operand.find(operand.starts_with('<') ? '>' : '"', 1);
        if (end == std::string_view::npos || (operand[0] != '<' && operand[0] != '"')) return std::nullopt;
        std::string header(operand.substr(1, end - 1));
        std::ranges::replace(header, '\\', '/');
        std::vector<fs::path> places{from.parent_path()};
        places.insert(places.end(), folders_.begin(), folders_.end());
        for (const fs::path& folder : places) {
            const fs::path path = (folder / header).lexically_normal();
            const auto text = read_(path);
            if (!text) continue;
            // A header that includes itself has a guard, or could not be compiled.
            if (std::ranges::count(open_, quotable(path)) == 0) paste(path, *text);
            return operand.substr(end + 1);
        }
        return std::nullopt;
    }

    Source& source_;
    std::span<const fs::path> folders_;
    const Reader& read_;
    std::vector<std::string> open_;
    std::map<std::string, std::size_t> numbers_;
};

std::optional<std::string> Source::read_from_disk(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) ? std::optional(io::read_file(path, max_file_bytes)) : std::nullopt;
}

Source::Source(const std::string& path, std::string_view text, std::span<const fs::path> folders, const Reader& read)
    : name_(quotable(path)) {
    Paster(*this, folders, read).paste(path, text);
}

std::string Source::quote(const std::string& file, std::size_t line, std::size_t column) const {
    constexpr std::size_t widest = 300;
    const auto found = files_.find(file);
    if (found == files_.end()) return "";
    for (io::Lines lines(found->second); lines.next();) {
        if (lines.number() != line) continue;
        std::string text(io::trim(lines.text()).substr(0, widest));
        const std::size_t indent = lines.text().find(text);
        std::ranges::replace_if(
            text, [](unsigned char c) { return c < ' '; }, ' ');
        const bool has_mark = column > indent && column - indent <= text.size() + 1;
        return fmt::format("    {}\n{}", text, has_mark ? fmt::format("    {:>{}}\n", '^', column - indent) : "");
    }
    return "";
}

Finding Source::at_function(std::string_view function, std::string kind, std::string message) const {
    Finding finding{std::move(kind), std::move(message), name_, 1};
    for (const auto& [file, text] : files_) {
        for (io::Lines lines(text); lines.next();) {
            const std::size_t at = find_call(lines.text(), function);
            if (at == std::string_view::npos || !io::trim(lines.text().substr(0, at)).ends_with("void")) continue;
            finding.file = file;
            finding.line = lines.number();
            return finding;
        }
    }
    return finding;
}

bool Source::calls(std::string_view function) const {
    return find_call(text_, function) != std::string_view::npos;
}

std::string Source::explain(std::string_view log, std::string_view built) const {
    std::string explained;
    for (io::Lines lines(log); lines.next();) {
        const std::string mapped = by_marks(lines.text(), has_file("input.cl") ? "" : built);
        const std::string_view message = mapped;
        const std::string* file = nullptr;
        std::size_t start = std::string_view::npos;
        for (const auto& entry : files_)
            if (const std::size_t at = message.find(entry.first + ':'); at < start) file = &entry.first, start = at;
        std::string_view rest = file != nullptr ? message.substr(start + file->size()) : "";
        const std::size_t line = take_number(rest), column = take_number(rest);
        if (line != 0)
            explained += fmt::format("{}:{}:{}: {}\n{}", *file, line, column, complaint(message.substr(0, start), rest),
                                     quote(*file, line, column));
        else if (message.find("error:") != std::string_view::npos)
            explained.append(message).push_back('\n');
    }
    return std::string(io::trim(explained.empty() ? log : explained));
}

}  // namespace lockstep::array::raw
