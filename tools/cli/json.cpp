#include "cli/json.hpp"

#include <fmt/core.h>

#include <cmath>

namespace lockstep::cli {
namespace {

void spell_out_non_finite(Json& json) {
    if (json.is_structured()) {
        for (Json& element : json) spell_out_non_finite(element);
    } else if (json.is_number_float() && !std::isfinite(json.get<double>())) {
        const double value = json;
        json = std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
    }
}

}  // namespace

void print_json(Json json) {
    spell_out_non_finite(json);
    fmt::print("{}\n", json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace lockstep::cli
