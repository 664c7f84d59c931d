// The only file that includes CLI11, which is slow to compile.

#include "cli/command_line.hpp"

#include "cli/manual.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <utility>

namespace lockstep::cli {
namespace {

std::string last_name(const Option& option) {
    return option.is_positional() ? option.name : "--" + option.name;
}

void declare(CLI::App& app, const Command& command) {
    CLI::App& sub = *app.add_subcommand(command.name, command.summary)->group("Commands");
    for (const Option& option : command.options) {
        const std::string help = worded(option.help, as_option);
        if (option.is_switch()) {
            sub.add_flag(flags_of(option), help)->disable_flag_override();
            continue;
        }
        CLI::Option& added = *sub.add_option(flags_of(option), help)->type_name(option.form);
        if (option.times == Option::Times::required) added.required();
        if (option.times != Option::Times::repeatable) continue;
        added.take_all();
        if (option.is_positional()) added.allow_extra_args();
    }
    std::string examples = "Examples:";
    for (const std::string_view example : examples_of(command))
        examples += fmt::format("\n  lockstep {} {}", command.name, example);
    sub.footer(examples);
}

/// Takes a command's FORMULA out of `words`, because CLI11 would read -omega*x as the option -o.
std::optional<std::string> take_formula(const Command& command, std::vector<std::string>& words) {
    if (command.options.empty() || command.options.front().name != "FORMULA" || words.size() < 2) return std::nullopt;
    if (words[1] == "--help" || (words[1] == "-h" && words.size() == 2)) return std::nullopt;
    const auto names_model = [](const std::string& word) { return word.substr(0, word.find('=')) == "--model"; };
    if (command.options.front().times != Option::Times::required && std::ranges::any_of(words, names_model))
        return std::nullopt;
    for (const Option& option : command.options) {
        if (!option.is_positional() && last_name(option) == words[1].substr(0, words[1].find('=')))
            throw input_error("the formula comes first, and options after it: lockstep {} {}", command.name,
                              examples_of(command).front());
    }
    return std::exchange(words[1], "FORMULA");
}

}  // namespace

std::optional<Invocation> parse_command_line(std::span<const Command> commands, std::vector<std::string> words) {
    CLI::App app(program_summary, "lockstep");
    app.allow_windows_style_options(false);  // or /data/a.rle would be an option there
    app.set_version_flag("--version", "lockstep " LOCKSTEP_VERSION);
    const auto printing = [](const std::string& text) { throw CLI::CallForVersion(text, 0); };
    app.add_flag_callback(
        "--man-page", [&] { printing(man_page(commands, LOCKSTEP_VERSION)); }, "Print the man page");
    app.add_flag_callback(
        "--bash-completion", [&] { printing(bash_completion(commands)); }, "Print a completion script for bash");
    app.require_subcommand(1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    for (const Command& command : commands) declare(app, command);
    app.footer("Start with `lockstep demo`. `lockstep COMMAND --help` shows a command's options.");

    if (words.empty()) words = {"--help"};
    const auto command = std::ranges::find(commands, words.front(), &Command::name);
    if (command == commands.end() &&
        (!words.front().starts_with('-') || app.get_option_no_throw(words.front()) == nullptr))
        throw InputError("'" + io::printable(words.front()) +
                         "' is not a command; `lockstep --help` lists them, and options follow the command");
    const auto formula = command == commands.end() ? std::nullopt : take_formula(*command, words);
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::Success& help_or_version) {
        app.exit(help_or_version);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(std::string(error.what()) + "; see `lockstep " +
                         (command == commands.end() ? "" : command->name + " ") + "--help`");
    }

    Arguments::Values values;
    for (const Option& option : command->options) {
        const CLI::Option& parsed = *app.get_subcommand(command->name)->get_option(last_name(option));
        if (parsed.count() != 0)
            values[option.name] = option.is_switch() ? std::vector<std::string>{"true"} : parsed.results();
    }
    if (formula) values["FORMULA"] = {*formula};
    return Invocation{&*command, std::move(values)};
}

const char* program_version() {
    return LOCKSTEP_VERSION;
}

}  // namespace lockstep::cli
