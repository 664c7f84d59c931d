// Kalles Fraktaler's .kfr, as its fraktal_sft/Settings.cpp reads it. Keys that start with "Lockstep" are our own.

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/kf_formula.hpp"
#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/formats/palette_file.hpp"
#include "mandelbrot/settings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>
#include <utility>

namespace lockstep::mandelbrot {
namespace {

/// Version 2 adds other formulas, slopes, analytic distances and a fitted palette's offset. A file without them is
/// written as version 1.
constexpr std::uint32_t format_version = 2;
constexpr std::uint32_t kf_traditional_differences = 0, kf_diagonal_differences = 3, kf_analytic_differences = 7;
constexpr double kf_cycle = 1024;  // the entries of its palette

class Fields {
public:
    explicit Fields(std::string_view text) {
        Field* previous = nullptr;
        for (io::Lines lines(text); lines.next();) {
            const std::string_view line = io::trim(lines.text());
            const std::size_t colon = line.find(':');
            if (colon == std::string_view::npos) {
                const bool digits = !line.empty() && line.find_first_not_of("0123456789.,eE+- ") == line.npos;
                if (digits && previous != nullptr) previous->fault = "goes on in the next line; join the two";
                continue;
            }
            const Field field{io::trim(line.substr(colon + 1)), lines.number()};
            previous = &fields_.try_emplace(io::lower_case(io::trim(line.substr(0, colon))), field).first->second;
            if (previous->value != field.value) previous->fault = "is given twice; keep one";
        }
    }

    [[nodiscard]] bool has(std::string_view key) const { return fields_.contains(io::lower_case(key)); }

    [[nodiscard]] std::string_view text(std::string_view key) const {
        if (!has(key)) throw input_error("there is no '{}:' line; a .kfr needs Re, Im and Zoom", key);
        if (!field(key).fault.empty()) fail(key, fmt::format("{} {}", key, field(key).fault));
        return field(key).value;
    }

    [[nodiscard]] Decimal decimal(std::string_view key) const {
        const std::string_view value = text(key);
        return at_place(field(key).line, [&] { return Decimal::read(value, key); });
    }

    /// Gives a setting the text of a field, if that is there.
    void read_setting(std::string_view key, std::string_view setting, Fractal& fractal) const {
        if (!has(key)) return;
        const io::Value value{std::string(key), text(key)};
        at_place(field(key).line, [&] { find_setting(setting).read(value, fractal); });
    }

    [[nodiscard]] double real_or(std::string_view key, double standard) const {
        if (!has(key)) return standard;
        const auto value = io::to_real(text(key));
        if (!value) reject(key, "a number, with a point and no comma");
        return *value;
    }

    [[nodiscard]] std::uint64_t count(std::string_view key) const {
        const auto value = io::to_count(text(key));
        if (!value) reject(key, "a whole number below 2^64");
        return *value;
    }

    [[nodiscard]] std::uint32_t count_or(std::string_view key, std::uint32_t standard) const {
        const std::uint64_t value = has(key) ? count(key) : standard;
        if (!std::in_range<std::uint32_t>(value)) reject(key, "a whole number below 2^32");
        return static_cast<std::uint32_t>(value);
    }

    [[noreturn]] void fail(std::string_view key, std::string_view message) const {
        throw input_error("{}: {}", field(key).line, message);
    }
    [[noreturn]] void reject(std::string_view key, std::string_view expected) const {
        fail(key, fmt::format("{} cannot be '{}'; it is {}", key, io::printable(text(key)), expected));
    }

private:
    struct Field {
        std::string_view value;
        std::size_t line;
        std::string_view fault;  ///< which matters only if the field is read
    };

    [[nodiscard]] const Field& field(std::string_view key) const { return fields_.at(io::lower_case(key)); }

    std::map<std::string, Field> fields_;
};

void read_formula(const Fields& fields, Fractal& fractal) {
    const auto refuse = [&](std::string_view key, std::string_view reason) {
        fields.fail(key, fmt::format("Lockstep cannot draw this formula ({}: {}): {}", key,
                                     io::printable(fields.text(key)), reason));
    };
    for (const std::string_view key : {"SeedR", "SeedI"}) {
        if (fields.real_or(key, 0) != 0) refuse(key, "its orbits do not start at 0");
    }
    const bool is_hybrid = fields.count_or("UseHybridFormula", 0) != 0;
    if (is_hybrid && !fields.has("HybridFormula")) refuse("UseHybridFormula", "there is no 'HybridFormula:' line");
    const double power = is_hybrid ? 2 : fields.real_or("Power", 2);
    if (power != std::floor(power) || power < 2 || power > Formula::max_power)
        refuse("Power", fmt::format("a power is a whole number from 2 to {}", Formula::max_power));
    const std::string_view hybrid = is_hybrid ? fields.text("HybridFormula") : "";
    const std::uint32_t type = fields.count_or("FractalType", 0);
    try {
        fractal.formula = is_hybrid ? parse_kf_hybrid(hybrid) : kf_formula(type, static_cast<unsigned>(power));
    } catch (const InputError& error) {
        refuse(is_hybrid ? "HybridFormula" : "FractalType", error.what());
    }
    if (fields.has("LockstepFormula"))
        fractal.formula = Formula::parse(fields.text("LockstepFormula"), static_cast<unsigned>(power));
}

/// A file that holds only a formula shows its whole set.
Center read_center(const Fields& fields, const Formula& formula) {
    const bool has_formula = fields.has("FractalType") || fields.has("HybridFormula");
    const bool has_place = !has_formula || fields.has("Re") || fields.has("Im") || fields.has("Zoom");
    Center center =
        has_place ? Center{fields.decimal("Re"), fields.decimal("Im"), fields.decimal("Zoom")} : home_of(formula);
    Transform& transform = center.transform;
    transform.flip = fields.count_or("ImagPointsUp", 0) == 0;
    if (fields.has("RotateAngle") || fields.has("StretchAmount") || (!fields.has("Rotate") && !fields.has("Ratio"))) {
        // Where the axis points up, the program mirrors the plane last, and so its angles.
        const double sense = transform.flip ? 1 : -1;
        transform.rotate = sense * fields.real_or("RotateAngle", 0);
        transform.stretch_angle = sense * fields.real_or("StretchAngle", 0);
        transform.stretch_amount = fields.real_or("StretchAmount", 0);
        return center;
    }
    // In older files the angle is in radians, and a pixel is 360 / Ratio times as wide as it is high.
    const double ratio = fields.real_or("Ratio", 360);
    if (!(ratio > 1e-12 && ratio < 1e12)) fields.reject("Ratio", "a positive number, and 360 for no stretch");
    transform.rotate = fields.real_or("Rotate", 0) * (-180 / std::numbers::pi);
    transform.stretch_amount = Decimal(360 / ratio).log2() / 2;
    if (ratio != 360) transform.stretch_angle = transform.rotate;
    center.zoom = center.zoom.scaled(-transform.stretch_amount);
    return center;
}

/// Blue, green and red of each, with a comma after every number.
std::vector<Colour> read_colours(const Fields& fields, std::string_view key) {
    auto numbers = io::split(fields.text(key), ',');
    if (io::trim(numbers.back()).empty()) numbers.pop_back();
    std::vector<Colour> colours(numbers.size() / 3);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto value = io::to_integer<std::uint8_t>(io::trim(numbers[i]));
        if (!value || numbers.size() % 3 != 0) fields.reject(key, "triples of numbers from 0 to 255");
        colours[i / 3] = colours[i / 3] << 8 | *value;
    }
    return colours;
}

std::string text_of(std::span<const Colour> colours) {
    std::string text;
    for (const Colour colour : colours) text += fmt::format("{},{},{},", colour >> 16, colour >> 8 & 255, colour & 255);
    return text;
}

/// A built-in palette is written with its colours, which count only if somebody has changed them.
PaletteFile read_palette_keys(const Fields& fields) {
    PaletteFile palette;
    if (fields.has("Colors")) palette.colours = read_colours(fields, "Colors");
    if (!fields.has("LockstepPalette")) return palette;
    palette.name = io::lower_case(fields.text("LockstepPalette"));
    const auto names = palette_names();
    const auto is_built_in = [&](const std::string& name) { return keys_of(name) == palette.colours; };
    if (!palette.colours.empty() && std::ranges::any_of(names, is_built_in)) palette.colours.clear();
    return palette;
}

void warn_of_other_colouring(const Fields& fields, std::vector<std::string>& warnings) {
    for (const auto& [key, loss] : {std::pair("UseOpenGL", "its OpenGL shader is not run"),
                                    {"MultiColor", "its waves of colour are left out"},
                                    {"TextureEnabled", "its texture is left out"},
                                    {"ColorPhaseStrength", "its colouring by the angle of z is left out"},
                                    {"InvTransition", "its inverse transitions are left out"}}) {
        if (fields.real_or(key, 0) != 0)
            warnings.push_back(fmt::format("{}, so it has only its list of colours", loss));
    }
}

Transfer read_transfer(const Fields& fields) {
    const std::uint32_t method = fields.count_or("ColorMethod", 0);
    if (method >= transfer_names.size()) fields.reject("ColorMethod", "a number from 0 to 11");
    return static_cast<Transfer>(method);
}

Colouring read_colouring(const Fields& fields) {
    Colouring colouring;
    const PaletteFile palette = read_palette_keys(fields);
    colouring.set_palette(palette.name, palette.colours);
    colouring.transfer = read_transfer(fields);
    const bool is_ours = fields.has("LockstepVersion"), by_count = colouring.transfer == Transfer::count;
    // Without Smooth it only does not blend its 1024 entries, which after a transfer are not the counts.
    colouring.smooth = fields.count_or("Flat", 0) == 0 && (fields.count_or("Smooth", 1) != 0 || !by_count);
    colouring.supersample = fields.count_or("LockstepSupersample", 1);
    colouring.shading = fields.count_or("LockstepShading", 0) != 0;
    if (fields.count_or("Slopes", 0) != 0) {
        colouring.slope = {std::clamp(fields.real_or("SlopeRatio", 50), 0.0, 100.0), fields.real_or("SlopeAngle", 45),
                           fields.real_or("SlopePower", 100)};
        if (colouring.slope.power <= 0) colouring.slope.power = 1;
    }
    const std::uint32_t differences = fields.count_or("Differences", kf_traditional_differences);
    colouring.analytic = differences == kf_analytic_differences && (colouring.measures_pixels() || is_ours);
    colouring.traditional_differences = differences == kf_traditional_differences && is_by_distance(colouring.transfer);
    if (fields.has("InteriorColor")) {
        const auto inside = read_colours(fields, "InteriorColor");
        if (inside.size() != 1) fields.reject("InteriorColor", "three numbers from 0 to 255");
        colouring.inside = inside.front();
    }
    const bool is_fitted = fields.count_or("LockstepFitted", 0) != 0;
    const bool has_cycle = !is_fitted && (!colouring.colours.empty() || fields.has("IterDiv") || !by_count);
    if (is_fitted || has_cycle) colouring.phase = fields.real_or("ColorOffset", 0) / kf_cycle;
    if (const double divisor = has_cycle ? fields.real_or("IterDiv", 1) : 0; has_cycle)
        colouring.cycle = kf_cycle * (divisor == 0 ? 1 : divisor);
    return colouring;
}

/// Lines of a key and a value.
class FieldWriter {
public:
    void add(std::string_view key, const auto& value) { text += fmt::format("{}: {}\r\n", key, value); }

    std::string text;
};

void write_colouring(FieldWriter& out, const Colouring& colouring) {
    const bool by_count = colouring.transfer == Transfer::count;
    if (!colouring.colours.empty()) out.add("Colors", text_of(colouring.colours));
    if (colouring.cycle || !by_count) out.add("IterDiv", cycle_of(colouring) / kf_cycle);
    if (colouring.cycle || colouring.phase != 0) out.add("ColorOffset", colouring.phase * kf_cycle);
    out.add("Smooth", colouring.smooth ? 1 : 0);
    if (!by_count) {
        out.add("ColorMethod", static_cast<int>(colouring.transfer));
        out.add("Flat", colouring.smooth ? 0 : 1);
    }
    if (colouring.inside != 0) out.add("InteriorColor", text_of({&colouring.inside, 1}));
    if (colouring.slope.strength != 0) {
        out.add("Slopes", 1);
        out.add("SlopePower", colouring.slope.power);
        out.add("SlopeRatio", colouring.slope.strength);
        out.add("SlopeAngle", colouring.slope.angle);
    }
    if (colouring.analytic)
        out.add("Differences", kf_analytic_differences);
    else if (is_by_distance(colouring.transfer))
        out.add("Differences",
                colouring.traditional_differences ? kf_traditional_differences : kf_diagonal_differences);
}

/// The types whose numbers are part of a fractal's identity.
std::optional<std::uint32_t> basic_kf_type(const Formula& formula) {
    const auto type = kf_type(formula);
    return type < 5U && type != 2U ? type : std::nullopt;
}

}  // namespace

Location parse_kfr(std::string_view text) {
    const Fields fields(text);
    if (fields.count_or("LockstepVersion", format_version) > format_version)
        fields.fail("LockstepVersion", "a later Lockstep wrote this file; use that one");

    Location location;
    location.is_ours = fields.has("LockstepVersion");
    Fractal& fractal = location.fractal;
    read_formula(fields, fractal);
    fractal.view = {fields.count_or("LockstepWidth", fractal.view.width),
                    fields.count_or("LockstepHeight", fractal.view.height), read_center(fields, fractal.formula)};
    if (fields.has("LockstepRegion")) {
        // It holds only while nobody has edited the centre that was written for it.
        Fractal region = fractal;
        fields.read_setting("LockstepRegion", "region", region);
        region.view.validate();
        if (region.view.center() == fractal.view.center()) fractal = region;
    }
    if (fields.has("Iterations")) location.set_iterations(fields.count("Iterations"));
    // Unless somebody has edited it, an automatic limit is found again, and so follows a change of the view.
    if (fields.has("LockstepAutomatic") && fields.count_or("LockstepAutomatic", 0) == fractal.iterations)
        fractal.iterations.reset();
    fields.read_setting("LockstepPrecision", "precision", fractal);
    fractal.colouring = read_colouring(fields);
    warn_of_other_colouring(fields, location.warnings);
    for (const Setting& setting : all_settings()) {
        if (!setting.kfr_key.empty()) fields.read_setting(setting.kfr_key, setting.name, fractal);
    }
    if (fields.count_or("ExponentialMap", 0) != 0)
        location.warnings.emplace_back("its exponential map is drawn as a flat picture; `lockstep zoom` makes a video");
    return location;
}

bool is_known_to_kalles_fraktaler(const Formula& formula) {
    const auto type = kf_type(formula);
    return type && !formula.julia && (type > 4U || formula.degree() <= (type == 0U ? 10 : 5));
}

/// A .kfp is a .kfr, of any place in any fractal, of which only the colouring counts.
PaletteFile parse_kfp(std::string_view text) {
    const Fields fields(text);
    PaletteFile palette = read_palette_keys(fields);
    if (palette.colours.empty() && !fields.has("LockstepPalette"))
        palette.warnings.push_back(fmt::format("it holds no colours, so the palette is {}", palette.name));
    if (read_transfer(fields) != Transfer::count)
        palette.made_for = read_colouring(fields);
    else if (fields.count_or("Slopes", 0) != 0 && !fields.has("LockstepVersion"))
        palette.warnings.push_back(format_message("only its colours are used; for its slopes, give [:slope:]"));
    warn_of_other_colouring(fields, palette.warnings);
    return palette;
}

std::string with_current_version(std::string text) {
    constexpr std::string_view first = "\nLockstepVersion: 1\r";  // whose keys version 2 has kept
    if (const std::size_t at = text.find(first); at != std::string::npos)
        text.replace(at, first.size(), fmt::format("\nLockstepVersion: {}\r", format_version));
    return text;
}

std::string to_kfr(const Fractal& fractal, std::optional<std::uint32_t> limit) {
    FieldWriter out{kfr_identity(fractal, limit)};
    constexpr std::string_view no_type = "\nFractalType: 0\r";
    if (const auto type = kf_type(fractal.formula); type && !basic_kf_type(fractal.formula))
        out.text.replace(out.text.find(no_type), no_type.size(), fmt::format("\nFractalType: {}\r", *type));
    const Colouring& colouring = fractal.colouring;
    if (colouring.colours.empty()) out.add("Colors", text_of(keys_of(colouring.palette)));
    if (colouring.transfer == Transfer::count) out.add("ColorMethod", 0);
    return out.text;
}

std::string kfr_identity(const Fractal& fractal, std::optional<std::uint32_t> limit) {
    FieldWriter out;
    const auto [re, im, zoom, transform] = fractal.view.center();
    out.add("Re", re.text());
    out.add("Im", im.text());
    out.add("Zoom", zoom.text());
    if (fractal.iterations || limit) out.add("Iterations", fractal.iterations ? *fractal.iterations : *limit);
    const Formula& formula = fractal.formula;
    out.add("Power", formula.degree());
    out.add("FractalType", basic_kf_type(formula).value_or(0));
    out.add("ImagPointsUp", transform.flip ? 0 : 1);
    const double sense = transform.flip ? 1 : -1;
    out.add("RotateAngle", sense * transform.rotate + 0.0);  // which turns -0 into 0
    out.add("StretchAngle", sense * transform.stretch_angle + 0.0);
    out.add("StretchAmount", transform.stretch_amount);

    const Colouring& colouring = fractal.colouring;
    write_colouring(out, colouring);

    out.add("LockstepVersion", format_version);
    if (!basic_kf_type(formula)) out.add("LockstepFormula", formula.text());
    for (const Setting& setting : all_settings()) {
        if (!setting.kfr_key.empty() && setting.write(fractal) != setting.write({}))
            out.add(setting.kfr_key, setting.write(fractal));
    }
    if (!fractal.iterations && limit) out.add("LockstepAutomatic", *limit);
    out.add("LockstepWidth", fractal.view.width);
    out.add("LockstepHeight", fractal.view.height);
    if (std::holds_alternative<Region>(fractal.view.place))
        out.add("LockstepRegion", find_setting("region").write(fractal));
    out.add("LockstepPrecision", to_string(fractal.precision));
    if (colouring.colours.empty()) out.add("LockstepPalette", colouring.palette);
    out.add("LockstepFitted", colouring.cycle ? 0 : 1);
    out.add("LockstepShading", colouring.shading ? 1 : 0);
    out.add("LockstepSupersample", colouring.supersample);
    return out.text;
}

}  // namespace lockstep::mandelbrot
