#include "explorer/wording.hpp"

#include "io/error.hpp"

namespace lockstep::explorer {
namespace {

/// Empty for a setting that the page cannot change.
std::string control_for(std::string_view setting, std::string_view value) {
    if (setting == "device" && value.empty()) return "device from the list at the top";
    if (setting == "grid")
        return value == "plane" ? "no suffix to the rule" : "grid (the rule's suffix, as in :T256,256)";
    if (setting == "iterations") return "the iterations under Formula";
    return "";
}

std::string name_on_page(std::string_view setting, std::string_view value) {
    if (setting == "precision" && !value.empty()) return fmt::format("{} precision", value);
    return fmt::format("the {}", setting);
}

}  // namespace

std::string for_page(const std::exception& error) {
    Diagnostic parts = diagnostic_of(error);
    bool can_be_followed = true;
    parts.remedy = worded(parts.remedy, [&](std::string_view setting, std::string_view value) {
        can_be_followed = can_be_followed && !control_for(setting, value).empty();
        return control_for(setting, value);
    });
    if (!can_be_followed) parts.remedy.clear();
    return worded(message_of(parts), name_on_page);
}

std::vector<std::string> for_page(std::vector<std::string> warnings) {
    for (std::string& warning : warnings) warning = worded(warning, name_on_page);
    return warnings;
}

}  // namespace lockstep::explorer
