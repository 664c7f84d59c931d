#pragma once
// Message digests, from the system's own library.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace lockstep::os {

class Sha256 {
public:
    Sha256();
    void add(std::span<const std::byte> bytes);
    /// Nothing may be added afterwards.
    std::array<std::uint8_t, 32> finish();

private:
    std::shared_ptr<void> state_;
};

std::array<std::uint8_t, 16> md5(std::string_view text);

}  // namespace lockstep::os
