// Fraktaler 3's .f3.toml. The defaults and the transform are those of its src/param.cc.

#include "io/error.hpp"
#include "io/text.hpp"
#include "io/toml.hpp"
#include "mandelbrot/formats/location.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::mandelbrot {
namespace {

constexpr std::size_t max_warnings = 5;

template <class T>
T value_or(const toml::table& table, std::string_view path, T standard, std::string_view expected) {
    const toml::node* node = table.at_path(path).node();
    if (node == nullptr) return standard;
    const auto value = node->value<T>();
    if (!value || node->is_boolean() != std::is_same_v<T, bool>)
        throw input_error("{}: {} is not {}", node->source().begin.line, path, expected);
    return *value;
}

std::uint32_t count_or(const toml::table& table, std::string_view path, std::uint32_t standard) {
    return value_or(table, path, standard, "a whole number below 2^32");
}

bool flag(const toml::table& table, std::string_view path) {
    return value_or(table, path, false, "true or false");
}

Decimal decimal_or(const toml::table& table, std::string_view path, const std::string& standard) {
    // Long numbers are wrapped over lines.
    std::string text = value_or(table, path, standard, "in quotes, which keep all its digits");
    std::erase_if(text, [](char c) { return c == '\n' || c == '\r'; });
    return Decimal::read(text, path);
}

Line read_line(const toml::table& formula) {
    if (const auto opcodes = value_or<std::string>(formula, "opcodes", "", "text"); !opcodes.empty())
        return Formula::parse_line(opcodes);
    Line before;
    for (const auto& [key, opcode] : {std::pair("abs_x", Opcode::absx),
                                      {"abs_y", Opcode::absy},
                                      {"neg_x", Opcode::negx},
                                      {"neg_y", Opcode::negy}}) {
        if (flag(formula, key)) before.push_back(opcode);
    }
    const std::uint32_t power = count_or(formula, "power", 2);
    // An even power does not see the sign of z.
    if (power % 2 == 0 && flag(formula, "neg_x")) {
        std::erase(before, Instruction(Opcode::negx));
        if (std::erase(before, Instruction(Opcode::negy)) == 0) before.push_back(Opcode::negy);
    }
    return Formula::power_line(before, power);
}

Formula read_hybrid(const toml::table& table) {
    const toml::node* node = table.get("formula");
    if (node == nullptr) return {};
    auto line = node->source().begin.line;
    if (!node->is_array_of_tables()) throw input_error("{}: a formula starts with [[formula]]", line);
    try {
        std::vector<Line> lines;
        for (const toml::node& formula : *node->as_array()) {
            line = formula.source().begin.line;
            lines.push_back(read_line(*formula.as_table()));
        }
        return Formula::hybrid(std::move(lines));
    } catch (const InputError& error) {
        throw_at(error.diagnostic().place.empty() ? std::to_string(line) : "", error);
    }
}

/// A key that is misspelt would silently leave its default.
void check_keys(const toml::table& table) {
    for (const auto& [key, node] : table) {
        const std::string lower = io::lower_case(key);
        const bool ours = lower == "location" || lower == "bailout" || lower == "image" || lower == "transform";
        if (!ours && lower != "formula") continue;
        const auto line = node.source().begin.line;
        if (lower != key.str()) throw input_error("{}: write '{}' in lower case", line, key.str());
        if (!ours) continue;
        if (!node.is_table()) throw input_error("{}: {} is not a table", line, lower);
        for (const auto& [inner, value] : *node.as_table()) {
            const bool known = lower != "location" || inner == "real" || inner == "imag" || inner == "zoom";
            if (known && io::lower_case(inner) == inner.str()) continue;
            throw input_error("{}: Fraktaler has no key {}.{}; check its spelling", value.source().begin.line, lower,
                              io::printable(inner));
        }
    }
}

/// Elsewhere an unknown key may be a later version's, and so gets only a warning.
void warn_of_unknown_keys(const toml::table& table, std::vector<std::string>& warnings) {
    const auto check = [&](const toml::table* keys, std::string_view known) {
        if (keys == nullptr) return;
        const auto names = io::split(known, ' ');
        for (const auto& [key, node] : *keys) {
            if (std::ranges::find(names, key.str()) != names.end() || warnings.size() == max_warnings) continue;
            warnings.push_back(
                fmt::format("'{}' in line {} is no key of Fraktaler 3.1, and is ignored; check its spelling",
                            io::printable(key), node.source().begin.line));
        }
    };
    check(&table, "program version location reference algorithm bailout image transform render newton opencl colour "
                  "postprocessing formula");
    check(table["bailout"].as_table(), "iterations maximum_reference_iterations maximum_perturb_iterations "
                                       "maximum_bla_steps escape_radius inscape_radius");
    check(table["image"].as_table(), "width height subframes subsampling supersampling dpi");
    check(table["transform"].as_table(), "reflect rotate stretch_angle stretch_amount exponential_map vertical_flip");
    for (std::size_t i = 0; table["formula"][i]; ++i)
        check(table["formula"][i].as_table(), "abs_x abs_y neg_x neg_y power opcodes");
}

/// Fraktaler stretches before it rotates, and turns the other way when it reflects.
Transform read_transform(const toml::table& table) {
    const bool reflect = flag(table, "transform.reflect");
    const double rotate = (reflect ? -1 : 1) * value_or(table, "transform.rotate", 0.0, "a number");
    const double amount = value_or(table, "transform.stretch_amount", 0.0, "a number") / 100;
    const double angle = value_or(table, "transform.stretch_angle", 0.0, "a number");
    return {reflect != flag(table, "transform.vertical_flip"), rotate, amount == 0 ? 0 : angle + rotate, amount};
}

}  // namespace

Location parse_fraktaler(std::string_view text) {
    const toml::table table = io::parse_toml(text);
    check_keys(table);
    const Center center{decimal_or(table, "location.real", "0"), decimal_or(table, "location.imag", "0"),
                        decimal_or(table, "location.zoom", "1"), read_transform(table)};
    // Its subframes are samples a pixel, and 0 is "without end".
    const double side = std::round(std::sqrt(count_or(table, "image.subframes", 1)));
    const std::uint32_t subsampling = std::max(count_or(table, "image.subsampling", 1), 1U);
    Location location{
        {{count_or(table, "image.width", 1024) / subsampling, count_or(table, "image.height", 576) / subsampling,
          center},
         std::nullopt,
         Precision::automatic,
         Colouring{.supersample = static_cast<std::uint32_t>(std::clamp<double>(side, 1, Colouring::max_supersample))},
         read_hybrid(table)}};
    location.set_iterations(value_or(table, "bailout.iterations", std::uint64_t{1024}, "a whole number"));
    warn_of_unknown_keys(table, location.warnings);
    if (table.contains("colour"))
        location.warnings.emplace_back("its shader is not run, so it gets a palette of Lockstep's");
    if (flag(table, "transform.exponential_map"))
        location.warnings.emplace_back("its exponential map is drawn as a flat picture; `lockstep zoom` makes a video");
    return location;
}

void check_fraktaler_has(const Formula& formula) {
    if (formula.julia)
        throw input_error("Fraktaler 3 has no Julia sets, so a .f3.toml cannot hold this location; write a .kfr");
}

std::string to_fraktaler(const Fractal& fractal, std::uint32_t limit) {
    check_fraktaler_has(fractal.formula);
    const auto [re, im, zoom, transform] = fractal.view.center();
    const std::uint32_t side = fractal.colouring.supersample;
    std::string text = fmt::format(
        "program = \"fraktaler-3\"\nlocation.real = \"{}\"\nlocation.imag = \"{}\"\nlocation.zoom = \"{}\"\n",
        re.text(), im.text(), zoom.text());
    for (const char* key :
         {"iterations", "maximum_reference_iterations", "maximum_perturb_iterations", "maximum_bla_steps"})
        text += fmt::format("bailout.{} = {}\n", key, limit);
    text += fmt::format("image.width = {}\nimage.height = {}\nimage.subframes = {}\n", fractal.view.width,
                        fractal.view.height, side * side);
    text += fmt::format("transform.reflect = {}\ntransform.rotate = {:#}\ntransform.stretch_angle = "
                        "{:#}\ntransform.stretch_amount = {:#}\n",
                        transform.flip, (transform.flip ? -transform.rotate : transform.rotate) + 0.0,
                        transform.stretch_amount == 0 ? 0 : transform.stretch_angle - transform.rotate,
                        transform.stretch_amount * 100);
    for (const Line& line : fractal.formula.lines)
        text += fmt::format("[[formula]]\nopcodes = \"{} add\"\n", Formula::text_of(line));
    return text;
}

}  // namespace lockstep::mandelbrot
