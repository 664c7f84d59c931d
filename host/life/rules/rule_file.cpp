#include "life/rules/rule_file.hpp"

#include "io/error.hpp"
#include "io/input_file.hpp"
#include "life/rules/families.hpp"
#include "life/rules/rule_text.hpp"
#include "os/process.hpp"

#include <algorithm>

namespace lockstep::life {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_rule_file_bytes = std::size_t{64} << 20;

/// A line is a state and its colour, or the two ends of a gradient over all live states. Words may follow.
void read_colour_line(const RuleText& text, unsigned states, Colours& colours) {
    const auto words = text.words(",");
    const auto numbers =
        std::ranges::find_if(words, [](auto word) { return !io::to_integer<int>(word); }) - words.begin();
    if (numbers == 0) return;  // a remark
    if (numbers < 4) text.fail_at_end("expected a state with its red, green and blue, or two colours for a gradient");
    const auto level = [&](std::size_t i) { return static_cast<int>(text.number(words[i], 0, 255, "a brightness")); };
    if (numbers < 6) {
        const io::Rgb colour{static_cast<std::uint8_t>(level(1)), static_cast<std::uint8_t>(level(2)),
                             static_cast<std::uint8_t>(level(3))};
        if (const auto state = io::to_integer<unsigned>(words[0]); state && *state < states) colours[*state] = colour;
        return;
    }
    const int steps = std::max(static_cast<int>(states) - 2, 1);
    for (unsigned state = 1; state < states; ++state) {
        const auto mixed = [&](std::size_t i) {
            return static_cast<std::uint8_t>(level(i) +
                                             (level(i + 3) - level(i)) * static_cast<int>(state - 1) / steps);
        };
        colours[state] = {mixed(0), mixed(1), mixed(2)};
    }
}

Colours colours_in(const RuleFile& file, unsigned states) {
    const std::string name = file.path.string();
    RuleText text(name, file.text);
    Colours colours;
    for (std::string section; !(section = text.next_section()).empty();) {
        while (section == "@colors" && text.next_line()) read_colour_line(text, states, colours);
    }
    return colours;
}

std::optional<Rule> rule_in(const RuleFile& file) {
    const std::string name = file.path.string();
    RuleText text(name, file.text);
    std::string section = text.next_section();
    if (section != "@rule") text.fail_section("a rule file starts with @RULE and the rule's name");
    while (!section.empty() && section != "@table" && section != "@tree") section = text.next_section();
    if (section.empty()) return std::nullopt;
    Rule rule =
        rule_of_tree(file.rule_name(), section == "@table" ? read_table_section(text) : read_tree_section(text));
    rule.file = std::make_shared<RuleFile>(file);
    return rule;
}

/// A .table or a .tree file is one section of a rule file, without the line that starts it.
Rule rule_of_lone_section(const RuleFile& file, bool is_table) {
    const std::string name = file.path.string();
    RuleText text(name, file.text);
    Rule rule = rule_of_tree(file.rule_name(), is_table ? read_table_section(text) : read_tree_section(text));
    rule.file = std::make_shared<RuleFile>(
        RuleFile{file.path, fmt::format("@RULE {}\n{}\n{}", rule.name, is_table ? "@TABLE" : "@TREE",
                                        io::without_byte_order_mark(file.text))});
    return rule;
}

/// Letter case counts only between files of one folder, since patterns come from systems that ignore it.
std::vector<RuleFile> files_named(const std::string& wanted, const RuleFolders& folders) {
    std::vector<RuleFile> files;
    for (const fs::path& folder : folders) {
        std::error_code ignored;
        std::optional<fs::path> best;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            const std::string found = entry.path().filename().string();
            if (io::lower_case(found) != io::lower_case(wanted) || !entry.is_regular_file(ignored)) continue;
            if (!best || found == wanted || (best->filename() != wanted && entry.path() < *best)) best = entry.path();
        }
        if (best) files.push_back({*best, io::read_file(*best, max_rule_file_bytes)});
    }
    return files;
}

}  // namespace

std::string_view RuleFile::inline_text() const {
    const std::size_t first = text.find_first_not_of('\n');
    return std::string_view(text).substr(first, text.find_last_not_of('\n') + 1 - first);
}

Rule read_rule_file(const RuleFile& file) {
    auto rule = rule_in(file);
    if (!rule) throw input_error("{} has neither a @TABLE nor a @TREE", file.path.string());
    rule->colours = colours_in(file, rule->states);
    return *rule;
}

RuleFolders golly_rule_folders() {
    RuleFolders folders;
    if (const fs::path home = os::environment("HOME"); !home.empty())
        folders = {home / ".golly/Rules", home / "Library/Application Support/Golly/Rules"};
    if (const fs::path data = os::environment("APPDATA"); !data.empty()) folders.push_back(data / "Golly/Rules");
    for (const fs::path& data : os::shared_data_folders()) folders.push_back(data / "golly/Rules");
    return folders;
}

bool is_rule_file_name(std::string_view name) {
    return !name.empty() && name.size() <= 250 && name.find_first_of("/\\") == std::string_view::npos;
}

std::optional<Rule> find_rule_file(std::string_view name, const RuleFolders& folders, const RuleFile* at_hand) {
    std::vector<RuleFile> files = files_named(std::string(name) + ".rule", folders);
    if (at_hand != nullptr && io::lower_case(at_hand->rule_name()) == io::lower_case(name))
        files.insert(files.begin(), *at_hand);
    std::optional<Rule> rule;
    for (const RuleFile& file : files) {
        if (!rule) rule = rule_in(file);
    }
    for (const bool is_table : {true, false}) {
        if (rule) break;
        const auto lone = files_named(std::string(name) + (is_table ? ".table" : ".tree"), folders);
        if (!lone.empty()) rule = rule_of_lone_section(lone.front(), is_table);
    }
    if (!rule && !files.empty()) return read_rule_file(files.front());  // which says what it lacks
    if (!rule) return std::nullopt;
    if (const std::size_t hyphen = name.rfind('-'); hyphen != std::string_view::npos)
        std::ranges::move(files_named(std::string(name.substr(0, hyphen)) + "-shared.rule", folders),
                          std::back_inserter(files));
    for (const RuleFile& file : files) {
        if (rule->colours.empty()) rule->colours = colours_in(file, rule->states);
    }
    return rule;
}

}  // namespace lockstep::life
