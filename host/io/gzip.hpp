#pragma once

#include <string>
#include <string_view>

namespace lockstep::io {

inline constexpr std::string_view gzip_magic = "\x1f\x8b";

/// Unpacks a gzip file's bytes, refusing more than `max_bytes`. `name` is for messages.
std::string gunzip(std::string_view packed, std::size_t max_bytes, std::string_view name);

}  // namespace lockstep::io
