#include "jobs/mandelbrot_options.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/files.hpp"
#include "mandelbrot/palette.hpp"
#include "mandelbrot/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::jobs {
namespace {

using namespace mandelbrot;

/// The FILE of FILE:NAME, or else the whole word. Both parts may hold colons.
std::string file_of(const std::string& word) {
    std::error_code absent;
    std::size_t end = word.size();
    while (end != std::string::npos && end != 0 && !std::filesystem::exists(word.substr(0, end), absent))
        end = word.rfind(':', end - 1);
    return end == 0 ? word : word.substr(0, end);
}

/// Calls `read(file, name)` for FILE, or FILE:NAME.
template <class Read>
auto read_entry(const Arguments& arguments, const std::string& word, Read&& read) {
    const std::string path = file_of(word);
    io::InputFile file = arguments.front_end.open(path);
    return read(file, std::string_view(word).substr(std::min(path.size() + 1, word.size())));
}

/// Takes a palette that is no built-in one out of the settings, and reads it as a file.
std::optional<PaletteFile> take_palette_file(const Arguments& arguments, Settings& settings) {
    if (!settings.contains("palette")) return std::nullopt;
    const std::string word = settings["palette"], name = io::lower_case(io::trim(word));
    const auto names = palette_names();
    if (std::ranges::find(names, name) != names.end()) return std::nullopt;
    std::error_code absent;
    if (word.find_first_of("./:") == std::string::npos && !std::filesystem::exists(word, absent)) {
        throw input_error("there is no palette '{}'; choose from {}, or name a .map file, a .kfp or a .ugr",
                          io::printable(name), fmt::join(names, ", "));
    }
    settings.erase("palette");
    return read_entry(arguments, word, read_palette);
}

/// Flipping a flipped location turns it back, so that switch needs none.
bool has_negation(const Setting& setting) {
    return setting.form.empty() && setting.name != "flip";
}

}  // namespace

std::vector<Option> with_location_options(std::vector<Option> own) {
    std::vector<Option> options{
        {"LOCATION", "", "A .kfr, .f3.toml, .png, .exr, .xpf, .par or .par:NAME; options override it"}};
    for (const Setting& setting : all_settings()) {
        if (!setting.help.empty())
            options.push_back({std::string(setting.name), std::string(setting.form), setting.help});
    }
    for (const Setting& setting : all_settings()) {
        if (has_negation(setting))
            options.push_back({fmt::format("no-{}", setting.name), "", "Turn that off, whatever the location says"});
    }
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

Location read_location(const Arguments& arguments) {
    std::optional<Location> location;
    if (const auto path = arguments.text("LOCATION"))
        location = read_entry(arguments, *path, mandelbrot::read_location);
    Settings settings;
    for (const Setting& setting : all_settings()) {
        if (const auto text = arguments.text(setting.name)) settings.emplace(setting.name, *text);
        if (const std::string negation = fmt::format("no-{}", setting.name); arguments.has(negation)) {
            arguments.exclude(setting.name, negation);
            settings.emplace(setting.name, "false");
        }
    }
    if (arguments.has("flip") && location && location->fractal.view.center().transform.flip) settings["flip"] = "false";
    const auto palette = take_palette_file(arguments, settings);
    return combine(std::move(location), palette, std::move(settings));
}

void spare_location(const Outputs& outputs, const Arguments& arguments) {
    if (const auto word = arguments.text("LOCATION")) outputs.spare(file_of(*word));
}

void spare_palette(const Outputs& outputs, const Arguments& arguments) {
    if (const auto word = arguments.text("palette")) outputs.spare(file_of(*word));
}

void write_locations(Session& session, Outputs& outputs, const Fractal& fractal, std::uint32_t limit) {
    std::vector<std::string> warnings;
    for (auto& [format, file] : outputs) {
        if (format == "kfr" || format == "toml") file.write(location_text(format, fractal, limit, warnings));
    }
    for (const std::string& warning : warnings) session.warn(warning);
}

}  // namespace lockstep::jobs
