#pragma once

#include <cstdint>

namespace lockstep::api {

/// Never 0, and another in a forked child.
std::int64_t process_id();

}  // namespace lockstep::api
