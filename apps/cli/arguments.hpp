#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::cli {

/// What the user gave for a command's options, by their last names. Each reader gives nothing for an option that is
/// absent, and throws InputError for a value that it cannot read.
class Arguments {
public:
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    explicit Arguments(Values values) : values_(std::move(values)) {}

    [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
    [[nodiscard]] std::span<const std::string> all(std::string_view name) const;
    [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

    /// 1000000, 1e6, 1_000_000 or 2^20.
    template <class T = std::uint64_t>
    [[nodiscard]] std::optional<T> count(std::string_view name) const {
        const auto value = count_up_to(name, std::numeric_limits<T>::max());
        return value ? std::optional(static_cast<T>(*value)) : std::nullopt;
    }
    [[nodiscard]] std::optional<double> real(std::string_view name) const;
    /// A size in bytes, or with a unit: 500M, 4G or 4GiB.
    [[nodiscard]] std::optional<std::uint64_t> bytes(std::string_view name) const;
    /// A positive time.
    [[nodiscard]] std::optional<double> seconds(std::string_view name) const;
    /// As many numbers, separated by commas, as `form` has: "RE,IM".
    [[nodiscard]] std::optional<std::vector<double>> reals(std::string_view name, std::string_view form) const;
    /// All that are given. Each must exist.
    [[nodiscard]] std::vector<std::filesystem::path> folders(std::string_view name) const;
    /// WxH.
    [[nodiscard]] std::optional<std::array<std::uint32_t, 2>> size(std::string_view name) const;

    template <class T>
    [[nodiscard]] std::optional<T> choice(std::string_view name,
                                          const std::vector<std::pair<std::string_view, T>>& choices) const {
        std::vector<std::string_view> words;
        for (const auto& entry : choices) words.push_back(entry.first);
        const auto index = index_among(name, words);
        return index ? std::optional(choices[*index].second) : std::nullopt;
    }

    /// Throws if both are given.
    void exclude(std::string_view name, std::string_view other) const;
    /// Throws if `name` is given although `condition`, which `what` describes, does not hold.
    void only_with(std::string_view name, bool condition, std::string_view what) const;
    [[noreturn]] void reject(std::string_view name, std::string_view expected) const;

private:
    [[nodiscard]] std::optional<std::uint64_t> count_up_to(std::string_view name, std::uint64_t most) const;
    [[nodiscard]] std::optional<std::size_t> index_among(std::string_view name,
                                                         std::span<const std::string_view> words) const;

    Values values_;
};

}  // namespace lockstep::cli
