#pragma once

#include "lockstep/error.hpp"
#include "runtime/device.hpp"

#include <doctest/doctest.h>

#include <array>
#include <filesystem>
#include <ostream>
#include <random>

namespace lockstep::test {

inline constexpr std::array both_shapes{runtime::Shape::cpu, runtime::Shape::gpu};

/// The device under test (LOCKSTEP_DEVICE, else the default), kept open so that each kernel is built once.
runtime::Device& device(runtime::Shape shape = runtime::Shape::cpu);

/// A folder that is removed at the end of the test.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
    [[nodiscard]] std::string read(const std::string& name) const;
    void write(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] std::size_t file_count() const;

private:
    std::filesystem::path path_;
};

/// Seeded numbers that are the same with every standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::uint64_t bits() { return engine_(); }
    template <class T>
    T between(T low, T high) {
        return low + static_cast<T>(bits() % static_cast<std::uint64_t>(high - low + 1));
    }
    double real(double low, double high) { return low + (high - low) * 0x1p-53 * static_cast<double>(bits() >> 11); }

private:
    std::mt19937_64 engine_;
};

/// The message of the `Kind` of error that `action` throws, or "no error".
template <class Kind = InputError, class Action>
std::string error_of(Action&& action) {
    try {
        action();
    } catch (const Kind& error) {
        return error.what();
    }
    return "no error";
}

void check_contains(const std::string& text, const std::string& part);

}  // namespace lockstep::test
