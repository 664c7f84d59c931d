#include "mandelbrot/settings.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/palette.hpp"

#include <fmt/format.h>

#include <utility>

namespace lockstep::mandelbrot {
namespace {

using io::Value;

/// As many numbers, separated by commas, as `form` has.
std::vector<Decimal> decimals_of(const Value& value, std::string_view form) {
    const auto parts = value.parts(form), names = io::split(form, ',');
    std::vector<Decimal> numbers;
    for (std::size_t i = 0; i < parts.size(); ++i)
        numbers.push_back(Decimal::read(parts[i], fmt::format("{} ({})", value.label, names[i])));
    return numbers;
}

/// A region becomes the centre that shows the same.
Center& center_in(Fractal& fractal) {
    View& view = fractal.view;
    if (std::holds_alternative<Region>(view.place)) {
        view.validate();
        view.place = view.center();
    }
    return std::get<Center>(view.place);
}

void read_size(const Value& value, Fractal& fractal) {
    const auto [width, height] = value.size();
    fractal.view.width = width;
    fractal.view.height = height;
}

Colour swap_red_and_blue(Colour colour) {
    return (colour & 0xff) << 16 | (colour & 0xff00) | colour >> 16;
}

void read_hex_colours(const Value& value, Fractal& fractal) {
    constexpr std::size_t length = 6;
    std::vector<Colour> colours;
    for (std::size_t start = 0; start < value.text.size() || colours.empty(); start += length) {
        const std::string_view digits = value.text.substr(start, length);
        Colour colour = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), colour, 16).ptr - digits.data() != length)
            value.reject("six hexadecimal digits for each colour, with nothing between");
        colours.push_back(swap_red_and_blue(colour));
    }
    fractal.colouring.set_palette(Colouring().palette, colours);
}

std::string write_hex_colours(const Fractal& fractal) {
    std::string text;
    for (const Colour colour : fractal.colouring.colours) text += fmt::format("{:06x}", swap_red_and_blue(colour));
    return text;
}

std::string number_or_auto(const auto& number) {
    return number ? fmt::to_string(*number) : "auto";
}

std::vector<Setting> view_settings() {
    return {
        {"size", "WxH", "Pixels (default 1920x1080)", read_size,
         [](const Fractal& f) { return fmt::format("{}x{}", f.view.width, f.view.height); }},
        {"region", "XMIN,XMAX,YMIN,YMAX", "The view, by its edges",
         [](const Value& v, Fractal& f) {
             const auto edges = decimals_of(v, "XMIN,XMAX,YMIN,YMAX");
             f.view.place = Region{edges[0], edges[1], edges[2], edges[3]};
         },
         [](const Fractal& f) {
             const auto* r = std::get_if<Region>(&f.view.place);
             if (r == nullptr) return std::string();
             return fmt::format("{},{},{},{}", r->xmin.text(), r->xmax.text(), r->ymin.text(), r->ymax.text());
         }},
        {"center", "RE,IM", "The view, by its middle, with any number of digits",
         [](const Value& v, Fractal& f) {
             const auto parts = decimals_of(v, "RE,IM");
             center_in(f).re = parts[0];
             center_in(f).im = parts[1];
         },
         [](const Fractal& f) { return f.view.center().re.text() + "," + f.view.center().im.text(); }},
        {"zoom", "Z", format_message("With [:center:]: the view is 4/Z high (default 1; up to 1e100000)"),
         [](const Value& v, Fractal& f) { center_in(f).zoom = Decimal::read(v.text, v.label); },
         [](const Fractal& f) { return std::string(f.view.center().zoom.text()); }},
        {"rotate", "DEGREES", "Turn the view anticlockwise in the plane",
         [](const Value& v, Fractal& f) { center_in(f).transform.rotate = v.real(); },
         [](const Fractal& f) { return fmt::to_string(f.view.center().transform.rotate); }},
        {"stretch", "AMOUNT,ANGLE", "Lengthen the view by 2^AMOUNT along ANGLE, and shorten it across",
         [](const Value& v, Fractal& f) {
             const auto parts = decimals_of(v, "AMOUNT,ANGLE");
             center_in(f).transform.stretch_amount = parts[0].rounded();
             center_in(f).transform.stretch_angle = parts[1].rounded();
         },
         [](const Fractal& f) {
             const Transform transform = f.view.center().transform;
             return fmt::format("{},{}", transform.stretch_amount, transform.stretch_angle);
         }},
        {"flip",
         "",
         "Turn the picture upside down",
         [](const Value& v, Fractal& f) { center_in(f).transform.flip = v.is_on(); },
         [](const Fractal& f) { return fmt::to_string(f.view.center().transform.flip); },
         {"Flip vertically"}},
    };
}

void set_formula(Fractal& fractal, Formula formula) {
    formula.julia = fractal.formula.julia;
    fractal.formula = std::move(formula);
}

void read_power(const Value& value, Fractal& fractal) {
    const auto power = io::to_count(value.word());
    if (!power || *power < 2 || *power > Formula::max_power)
        value.reject(fmt::format("a whole number from 2 to {}", Formula::max_power));
    if (!fractal.formula.name.empty())
        return set_formula(fractal, Formula::named(fractal.formula.name, value.count<std::uint32_t>()));
    if (value.count<std::uint32_t>() != fractal.formula.power)
        throw input_error("{} does not apply to a hybrid formula, whose opcodes give its powers", value.label);
}

void read_julia(const Value& value, Fractal& fractal) {
    fractal.formula.julia.reset();
    if (value.word() == "none") return;
    const auto parts = decimals_of(value, "RE,IM");
    fractal.formula.julia = {parts[0], parts[1]};
}

void read_gradient(const Value& value, Fractal& fractal) {
    std::string digits;
    for (std::string_view colour : io::split(value.text, ',')) {
        colour = io::trim(colour);
        if (colour.starts_with('#')) colour.remove_prefix(1);
        if (colour.size() != 6 || colour.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
            value.reject("colours of six hexadecimal digits with commas between, such as 001040,ffc060,ffffff");
        digits += colour;
    }
    read_hex_colours({value.label, digits}, fractal);
}

std::vector<Setting> iteration_settings() {
    return {
        {"formula", "NAME|OPCODES",
         fmt::format("{} (default: the first), or a hybrid such as 'absx absy sqr; sqr'",
                     fmt::join(Formula::names(), ", ")),
         [](const Value& v, Fractal& f) { set_formula(f, Formula::parse(v.text, f.formula.power)); },
         [](const Fractal& f) { return f.formula.text(); }},
        {"power", "P", "Raise z to this power, from 2 to 16 (default 2)", read_power,
         [](const Fractal& f) { return fmt::to_string(f.formula.power); }},
        {"julia",
         "RE,IM|none",
         "Draw the Julia set of this constant",
         read_julia,
         [](const Fractal& f) {
             return f.formula.julia ? f.formula.julia->re.text() + "," + f.formula.julia->im.text() : "none";
         },
         {},
         "LockstepJulia"},
        {"iterations", "N|auto", "The limit at which a point counts as inside (default: enough for the place)",
         [](const Value& v, Fractal& f) {
             f.iterations = v.word() == "auto" ? std::nullopt : std::optional(v.count<std::uint32_t>());
         },
         [](const Fractal& f) { return number_or_auto(f.iterations); }},
        {"precision", "auto|single|double|deep|deep-single", "Arithmetic (default: the cheapest that suits the view)",
         [](const Value& v, Fractal& f) {
             f.precision = static_cast<Precision>(v.choice({precision_names.begin(), precision_names.end()}));
         },
         [](const Fractal& f) { return std::string(to_string(f.precision)); }},
    };
}

std::vector<Setting> colour_settings() {
    return {
        {"palette", "NAME|FILE",
         fmt::format("{} (default: the first), or a .map, .kfp, .ugr or .ugr:NAME", fmt::join(palette_names(), ", ")),
         [](const Value& v, Fractal& f) {
             f.colouring.set_palette(v.word(), {});
             f.colouring.smooth = !is_classic(f.colouring);
         },
         [](const Fractal& f) { return f.colouring.colours.empty() ? f.colouring.palette : ""; }},
        {"colours", "RRGGBB...", "", read_hex_colours, write_hex_colours},
        {"gradient", "RRGGBB,RRGGBB,...", "A palette that goes round through these colours", read_gradient,
         [](const Fractal&) { return std::string(); }},
        {"coloring", "smooth|bands", "Blend between counts, or not (default smooth; bands for classic)",
         [](const Value& v, Fractal& f) {
             f.colouring.smooth = v.choice({"smooth", "bands"}) == 0;
         },
         [](const Fractal& f) { return std::string(f.colouring.smooth ? "smooth" : "bands"); }},
        {"transfer", "NAME",
         fmt::format("What the palette follows: {} (default: the first)", fmt::join(transfer_names, ", ")),
         [](const Value& v, Fractal& f) {
             const auto chosen = static_cast<Transfer>(v.choice({transfer_names.begin(), transfer_names.end()}));
             if (std::exchange(f.colouring.transfer, chosen) != chosen) f.colouring.cycle.reset();  // of another unit
         },
         [](const Fractal& f) {
             return std::string(transfer_names.at(static_cast<std::size_t>(f.colouring.transfer)));
         }},
        {"differences", "diagonal|traditional", "How a transfer by distance compares neighbours (default: the first)",
         [](const Value& v, Fractal& f) {
             f.colouring.traditional_differences = v.choice({"diagonal", "traditional"}) == 1;
         },
         [](const Fractal& f) {
             return std::string(f.colouring.traditional_differences ? "traditional" : "diagonal");
         }},
        {"inside", "RRGGBB", "The colour of the set itself (default 000000)",
         [](const Value& v, Fractal& f) {
             Fractal read;
             read_gradient(v, read);
             if (read.colouring.colours.size() != 1) v.reject("one colour of six hexadecimal digits");
             f.colouring.inside = read.colouring.colours.front();
         },
         [](const Fractal& f) { return fmt::format("#{:06x}", swap_red_and_blue(f.colouring.inside)); }},
        {"cycle", "N|auto", "Go round the palette once in N iterations (default: fitted to the view)",
         [](const Value& v, Fractal& f) {
             if (v.word() == "auto" && f.colouring.cycle) f.colouring.phase = 0;  // which belonged to that cycle
             f.colouring.cycle = v.word() == "auto" ? std::nullopt : std::optional(v.real());
         },
         [](const Fractal& f) { return number_or_auto(f.colouring.cycle); }},
        {"phase", "SHARE", "", [](const Value& v, Fractal& f) { f.colouring.phase = v.real(); },
         [](const Fractal& f) { return fmt::to_string(f.colouring.phase); }},
        {"offset", "SHARE", "Shift the colours by this share of the palette, such as 0.25",
         [](const Value& v, Fractal& f) { f.colouring.phase = v.real(); },
         [](const Fractal&) { return std::string(); }},
        {"slope",
         "PERCENT",
         "Light the picture from the side, this strongly (default 0)",
         [](const Value& v, Fractal& f) { f.colouring.slope.strength = v.real(); },
         [](const Fractal& f) { return fmt::to_string(f.colouring.slope.strength); },
         {"Slopes", 0, 100}},
        {"slope-angle",
         "DEGREES",
         "Of that light, clockwise from the left (default 45)",
         [](const Value& v, Fractal& f) { f.colouring.slope.angle = v.real(); },
         [](const Fractal& f) { return fmt::to_string(f.colouring.slope.angle); },
         {"Light from", 0, 360}},
        {"slope-power", "P", "How steep the slopes are (default 50)",
         [](const Value& v, Fractal& f) { f.colouring.slope.power = v.real(); },
         [](const Fractal& f) { return fmt::to_string(f.colouring.slope.power); }},
        {"distance",
         "",
         "Shade, and light slopes, by analytic distance estimates: crisp filaments, but slower",
         [](const Value& v, Fractal& f) {
             f.colouring.analytic = v.is_on();
             f.colouring.shading = f.colouring.shading || f.colouring.analytic;
         },
         [](const Fractal& f) { return fmt::to_string(f.colouring.analytic); },
         {"Analytic distances"}},
        {"supersample", "N", "Average N x N samples for each pixel of the picture (1 to 8)",
         [](const Value& v, Fractal& f) { f.colouring.supersample = v.count<std::uint32_t>(); },
         [](const Fractal& f) { return fmt::to_string(f.colouring.supersample); }},
        {"shading",
         "",
         "Darken the picture close to the set, by an estimate of the distance",
         [](const Value& v, Fractal& f) { f.colouring.shading = v.is_on(); },
         [](const Fractal& f) { return fmt::to_string(f.colouring.shading); },
         {"Shade by distance"}},
    };
}

/// The settings that a region stands in for.
constexpr std::array center_settings{"center", "zoom", "flip", "rotate", "stretch"};

}  // namespace

std::span<const Setting> all_settings() {
    static const std::vector<Setting> all = [] {
        std::vector<Setting> joined;
        for (const auto& part : {view_settings(), iteration_settings()})
            joined.insert(joined.end(), part.begin(), part.end());
        for (const Setting& setting : colour_settings()) joined.emplace_back(setting).is_colour = true;
        return joined;
    }();
    return all;
}

const Setting& find_setting(std::string_view name) {
    std::vector<std::string_view> names;
    for (const Setting& setting : all_settings()) {
        if (setting.name == name) return setting;
        names.push_back(setting.name);
    }
    throw input_error("there is no setting '{}'; choose from {}", io::printable(name), fmt::join(names, ", "));
}

Settings settings_of(const Fractal& fractal) {
    Settings settings;
    for (const Setting& setting : all_settings()) {
        if (std::string text = setting.write(fractal); !text.empty()) settings.emplace(setting.name, std::move(text));
    }
    if (settings.contains("region")) {
        for (const char* name : center_settings) settings.erase(name);
    }
    return settings;
}

Fractal with_settings(Fractal fractal, const Settings& settings) {
    const auto exclude = [&](std::string_view name, std::string_view other) {
        if (settings.contains(name) && settings.contains(other))
            throw input_error("{} and {} do not go together; drop one", mention(name), mention(other));
    };
    for (const char* name : center_settings) exclude("region", name);
    exclude("palette", "colours");
    exclude("palette", "gradient");
    for (const auto& entry : settings) find_setting(entry.first);
    for (const Setting& setting : all_settings()) {
        if (const auto given = settings.find(setting.name); given != settings.end())
            setting.read({mention(setting.name), given->second}, fractal);
    }
    fractal.validate();
    return fractal;
}

Location combine(std::optional<Location> location, const std::optional<PaletteFile>& palette, Settings settings) {
    if (!location && settings.contains("center")) settings.try_emplace("zoom", "1");
    const bool shows_whole_set = !location && !settings.contains("center") && !settings.contains("region");
    Location combined = std::move(location).value_or(Location());
    combined.has_place = combined.has_place || settings.contains("center") || settings.contains("region");
    Fractal& fractal = combined.fractal;
    std::vector<std::string>& warnings = combined.warnings;
    if (shows_whole_set) fractal.view.place = home_of(with_settings(fractal, settings).formula);
    if (palette && settings.contains("gradient"))
        throw input_error("[:palette:] and [:gradient:] do not go together; drop one");
    if (palette) {
        palette->apply_to(fractal.colouring);
        warnings.insert(warnings.end(), palette->warnings.begin(), palette->warnings.end());
    }
    fractal = with_settings(std::move(fractal), settings);
    for (const char* name : {"cycle", "offset"}) {
        if (settings.contains(name) && is_classic(fractal.colouring))
            throw input_error("{} applies only to a palette that cycles, which is any but classic", mention(name));
    }
    return combined;
}

}  // namespace lockstep::mandelbrot
