#pragma once
// Known bytes on either side of an array, which show a store just outside it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::array::raw {

/// The bytes for a zone of the array `number`. Each array has its own, so that a copy from one zone to another shows.
/// As floats and doubles they are of moderate size, so that an addition does too.
inline std::vector<std::byte> guard_zone(std::size_t number, std::size_t bytes) {
    std::vector<std::byte> zone(bytes);
    for (std::size_t i = 0; i < bytes; ++i)
        zone[i] = static_cast<std::byte>(i % 4 == 3 ? 0x40 : 0xa5 + 7 * i + 29 * number);
    return zone;
}

/// The index of the changed element that is nearest to an array of `bytes`, given what its zones hold now. It is
/// negative in the zone before the array. Nothing if both are intact.
inline std::optional<std::int64_t> stray_store(std::size_t number, std::span<const std::byte> before,
                                               std::span<const std::byte> after, std::uint64_t bytes,
                                               std::size_t element_bytes) {
    const std::vector<std::byte> intact = guard_zone(number, std::max(before.size(), after.size()));
    for (std::size_t i = 0; i < after.size(); ++i)
        if (after[i] != intact[i]) return static_cast<std::int64_t>((bytes + i) / element_bytes);
    for (std::size_t i = before.size(); i-- != 0;)
        if (before[i] != intact[i]) return -1 - static_cast<std::int64_t>((before.size() - 1 - i) / element_bytes);
    return std::nullopt;
}

}  // namespace lockstep::array::raw
