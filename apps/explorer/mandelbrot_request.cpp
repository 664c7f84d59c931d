#include "explorer/mandelbrot_request.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/settings.hpp"

#include <algorithm>

namespace lockstep::explorer {
namespace {

using namespace mandelbrot;

constexpr std::uint32_t max_side = 8192, max_pixels = 1U << 24, max_supersample = 3;

/// A switch or a number has that type on the page, where "auto" is 0. The setting's default shows which it is.
Json typed(const Setting& setting, const std::string& text) {
    if (setting.name == "zoom" || (setting.form != "N|auto" && !Json::accept(setting.write({})))) return text;
    return text == "auto" ? Json(0) : Json::parse(text);
}

}  // namespace

Fractal read_fractal(const Call& call) {
    const std::uint32_t width = call.integer("width", 1U, max_side), height = call.integer("height", 1U, max_side);
    if (width * height > max_pixels)
        throw input_error("the explorer draws at most {} pixels", io::with_commas(max_pixels));
    Settings settings;
    for (const Setting& setting : all_settings()) {
        if (const std::string name(setting.name); call.has(name)) settings[name] = call.as_text(name);
    }
    settings["size"] = fmt::format("{}x{}", width, height);
    settings["center"] = call.text("re") + "," + call.text("im");
    settings["stretch"] = call.as_text("stretch") + "," + call.as_text("stretchAngle");
    settings["supersample"] = std::to_string(call.integer("supersample", 1U, max_supersample));
    settings.erase(call.text("palette").empty() ? "palette" : "colours");
    for (const char* name : {"iterations", "cycle"}) {
        if (call.real(name) == 0) settings[name] = "auto";
    }
    return with_settings({}, settings);
}

Json describe_settings() {
    const Json standard = to_view({});
    Json all = Json::array();
    for (const Setting& setting : all_settings()) {
        if (const std::string name(setting.name); standard.contains(name)) {
            const auto& [label, least, most, step] = setting.control;
            all.push_back({{"name", name},
                           {"standard", standard[name]},
                           {"isColour", setting.is_colour},
                           {"help", worded(setting.help, as_option)},
                           {"label", label},
                           {"least", least},
                           {"most", most},
                           {"step", step}});
        }
    }
    return all;
}

Json to_view(Fractal fractal) {
    const Center center = fractal.view.center();
    fractal.view.place = center;
    fractal.colouring.supersample = std::min(fractal.colouring.supersample, max_supersample);
    Json view{{"palette", ""}, {"colours", ""}};
    for (const auto& [name, text] : settings_of(fractal)) view[name] = typed(find_setting(name), text);
    view.erase("size");
    view.erase("center");
    view.update({{"re", center.re.text()},
                 {"im", center.im.text()},
                 {"stretch", center.transform.stretch_amount},
                 {"stretchAngle", center.transform.stretch_angle}});
    return view;
}

}  // namespace lockstep::explorer
