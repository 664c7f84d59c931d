#pragma once
// NumPy's .npz format: a zip archive of .npy files.

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep::io {

inline constexpr std::uint64_t max_npz_array_bytes = std::uint64_t{16} << 30;

/// Whether the bytes start with a member's header, or with the end record of an empty archive.
inline bool is_zip(std::string_view bytes) {
    return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

/// Unpacks the .npy file of the array `name`. The name may be empty if the archive has only one array. Messages call
/// the archive `path`.
std::string read_npz_array(const std::string& path, std::string_view archive, std::string_view name);

}  // namespace lockstep::io
