#pragma once

#include "io/value.hpp"
#include "jobs/front_end.hpp"

#include <filesystem>
#include <map>

namespace lockstep::jobs {

/// What a front end gives a job: the texts of its options, by name. Each reader gives nothing for an option that is
/// absent, and throws InputError for a value that it cannot read.
class Arguments {
public:
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    Arguments(Values values, FrontEnd& caller) : front_end(caller), values_(std::move(values)) {}

    [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
    [[nodiscard]] std::span<const std::string> all(std::string_view name) const;
    [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
    /// Empty text for one that is absent.
    [[nodiscard]] io::Value value(std::string_view name) const;

    template <class T = std::uint64_t>
    [[nodiscard]] std::optional<T> count(std::string_view name) const {
        return read(name, &io::Value::count<T>);
    }
    [[nodiscard]] std::optional<double> real(std::string_view name) const { return read(name, &io::Value::real); }
    [[nodiscard]] std::optional<std::uint64_t> bytes(std::string_view name) const {
        return read(name, &io::Value::bytes);
    }
    [[nodiscard]] std::optional<std::array<std::uint32_t, 2>> size(std::string_view name) const {
        return read(name, &io::Value::size);
    }
    /// A positive time.
    [[nodiscard]] std::optional<double> seconds(std::string_view name) const;
    /// As many numbers, separated by commas, as `form` has: "LOW,HIGH".
    [[nodiscard]] std::optional<std::vector<double>> reals(std::string_view name, std::string_view form) const;
    /// All that are given. Each must exist.
    [[nodiscard]] std::vector<std::filesystem::path> folders(std::string_view name) const;

    template <class T>
    [[nodiscard]] std::optional<T> choice(std::string_view name,
                                          const std::vector<std::pair<std::string_view, T>>& choices) const {
        std::vector<std::string_view> words;
        for (const auto& entry : choices) words.push_back(entry.first);
        return has(name) ? std::optional(choices[value(name).choice(words)].second) : std::nullopt;
    }

    /// Throws if both are given.
    void exclude(std::string_view name, std::string_view other) const;
    /// Throws if `name` is given although `condition`, which `what` describes, does not hold.
    void only_with(std::string_view name, bool condition, std::string_view what) const;
    [[noreturn]] void reject(std::string_view name, std::string_view expected) const { value(name).reject(expected); }

    FrontEnd& front_end;

private:
    template <class T>
    [[nodiscard]] std::optional<T> read(std::string_view name, T (io::Value::*reader)() const) const {
        return has(name) ? std::optional((value(name).*reader)()) : std::nullopt;
    }

    Values values_;
};

}  // namespace lockstep::jobs
