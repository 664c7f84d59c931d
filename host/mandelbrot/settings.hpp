#pragma once
// A fractal as named settings in text. A row of this table is an option of the command line, a setting in C, a keyword
// in Python and a value in the explorer's address. It can also ask for a control on the page and a key in a .kfr.

#include "io/value.hpp"
#include "mandelbrot/formats/location.hpp"
#include "mandelbrot/formats/palette_file.hpp"

#include <map>
#include <span>

namespace lockstep::mandelbrot {

struct Setting {
    /// On the explorer's page: a box to tick for a switch, and else a slider.
    struct Control {
        std::string_view label;  ///< empty if the page has none, or one of its own making
        double least = 0, most = 1, step = 1;
    };

    std::string_view name;
    std::string_view form;  ///< of its text; empty for a switch, which is "true" or "false"
    std::string help;       ///< empty if the command line has no option for it
    void (*read)(const io::Value&, Fractal&);
    std::string (*write)(const Fractal&);  ///< empty where the setting does not apply
    Control control{};
    std::string_view kfr_key{};  ///< holds any value but the default; empty if kfr.cpp has its own way to store it
    bool is_colour = false;      ///< the setting belongs to the colouring
};

/// All settings, in the order in which they are applied.
std::span<const Setting> all_settings();
/// The setting of that name. Throws InputError if there is none.
const Setting& find_setting(std::string_view name);

/// Texts by their settings' names.
using Settings = std::map<std::string, std::string, std::less<>>;

/// The settings from which `with_settings` makes a valid fractal again.
Settings settings_of(const Fractal& fractal);

/// `fractal` with the settings over it, and valid. It opens no file.
Fractal with_settings(Fractal fractal, const Settings& settings);

/// What a user means by a location, a palette file and settings, of which each overrides those before it.
Location combine(std::optional<Location> location, const std::optional<PaletteFile>& palette, Settings settings);

}  // namespace lockstep::mandelbrot
