#pragma once
// On every system, a File's stream is the C library's.

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace lockstep::os {

inline std::error_code errno_unless(bool succeeded) {
    return {succeeded ? 0 : errno, std::generic_category()};
}

std::FILE* c_stream(const auto& stream) {
    return reinterpret_cast<std::FILE*>(std::to_address(stream));
}

}  // namespace lockstep::os
