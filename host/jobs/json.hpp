#pragma once

#include <nlohmann/json.hpp>

namespace lockstep::jobs {

using Json = nlohmann::ordered_json;

/// With NaN and the infinities as the strings "nan", "inf" and "-inf". Without an `indent` it is one line.
std::string json_text(Json json, int indent = -1);

}  // namespace lockstep::jobs
