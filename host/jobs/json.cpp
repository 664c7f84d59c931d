#include "jobs/json.hpp"

#include <cmath>

namespace lockstep::jobs {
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

std::string json_text(Json json, int indent) {
    spell_out_non_finite(json);
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lockstep::jobs
