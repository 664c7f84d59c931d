#pragma once

#include <nlohmann/json.hpp>

namespace lockstep::cli {

using Json = nlohmann::ordered_json;

/// On one line of standard output, with NaN and the infinities as the strings "nan", "inf" and "-inf".
void print_json(Json json);

}  // namespace lockstep::cli
