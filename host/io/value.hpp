#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::io {

/// The text that a user gave for a setting. Each reader throws InputError, and says what it expects.
struct Value {
    std::string label;  ///< what a message calls the setting
    std::string_view text;

    /// Trimmed, and in lower case.
    [[nodiscard]] std::string word() const;
    /// 1000000, 1e6, 1_000_000 or 2^20.
    template <class T = std::uint64_t>
    [[nodiscard]] T count() const {
        return static_cast<T>(count_up_to(std::numeric_limits<T>::max()));
    }
    [[nodiscard]] double real() const;
    /// As many parts, separated by commas, as `form` has: "RE,IM".
    [[nodiscard]] std::vector<std::string_view> parts(std::string_view form) const;
    /// WxH.
    [[nodiscard]] std::array<std::uint32_t, 2> size() const;
    /// In bytes, or with a unit: 500M, 4G or 4GiB.
    [[nodiscard]] std::uint64_t bytes() const;
    /// The word's index in `words`.
    [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& words) const;
    /// "true" or "false".
    [[nodiscard]] bool is_on() const { return choice({"false", "true"}) == 1; }

    [[noreturn]] void reject(std::string_view expected) const;
    [[nodiscard]] std::uint64_t count_up_to(std::uint64_t most) const;
};

}  // namespace lockstep::io
