#pragma once
// Checked access to what a C caller passes. Everything here throws InputError, naming the argument.

#include "lockstep/lockstep.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::api {

/// A struct's size in the release that introduced it. Specialise this when a struct first grows.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);
template <>
inline constexpr std::size_t first_size<lockstep_mandelbrot_request> = offsetof(lockstep_mandelbrot_request, location);
template <>
inline constexpr std::size_t first_size<lockstep_pattern_info> = offsetof(lockstep_pattern_info, population_high);
template <>
inline constexpr std::size_t first_size<lockstep_life_request> = offsetof(lockstep_life_request, algorithm);
template <>
inline constexpr std::size_t first_size<lockstep_life_result> = offsetof(lockstep_life_result, hashed_generations);
template <>
inline constexpr std::size_t first_size<lockstep_input> = offsetof(lockstep_input, buffer);
template <>
inline constexpr std::size_t first_size<lockstep_map_request> = offsetof(lockstep_map_request, output_buffer);
template <>
inline constexpr std::size_t first_size<lockstep_stencil_request> = offsetof(lockstep_stencil_request, output_buffer);

void check_not_null(const void* pointer, std::string_view name);
/// Returns the `struct_size` with which a struct starts.
std::size_t checked_size(const void* given, std::size_t least, std::string_view name);
/// Refuses a request that uses fields of a later release, which would otherwise be ignored.
void check_unknown_fields(const void* given, std::size_t known, std::size_t size, std::string_view name);
void check_choice(std::uint32_t value, std::size_t choices, std::string_view name);
/// Throws unless there is room for `rows` times `columns` of what `units` names.
void check_room(const void* buffer, std::size_t room, std::uint64_t rows, std::uint64_t columns, std::string_view name,
                std::string_view units);

template <class T>
T& required(T* pointer, std::string_view name) {
    check_not_null(pointer, name);
    return *pointer;
}

std::string required_text(const char* text, std::string_view name);

/// Null counts as empty.
inline std::string_view optional_text(const char* text) {
    return text != nullptr ? text : "";
}

template <class T>
std::span<const T> list_of(const T* first, std::size_t count, std::string_view name) {
    if (count != 0) check_not_null(first, name);
    return {first, count};
}

/// What the value of a C enumeration, which counts from 0, stands for.
template <class T>
T chosen(std::uint32_t value, std::initializer_list<T> meanings, std::string_view name) {
    check_choice(value, meanings.size(), name);
    return meanings.begin()[value];
}

/// The caller's struct, with zero in the fields that its release did not have.
template <class Struct>
Struct read_struct(const Struct* given, std::string_view name) {
    const std::size_t size = checked_size(given, first_size<Struct>, name);
    check_unknown_fields(given, sizeof(Struct), size, name);
    Struct whole{};
    std::memcpy(&whole, given, size < sizeof whole ? size : sizeof whole);
    return whole;
}

/// A caller's struct that is checked before the work and filled after it. Null takes nothing.
template <class Struct>
class Answer {
public:
    Answer(Struct* target, std::string_view name)
        : target_(target), size_(target != nullptr ? checked_size(target, first_size<Struct>, name) : 0) {}

    /// Fields that this release does not know become zero.
    void set(Struct value) const {
        if (target_ == nullptr) return;
        value.struct_size = size_;
        std::memset(target_, 0, size_);
        std::memcpy(target_, &value, size_ < sizeof value ? size_ : sizeof value);
    }

private:
    Struct* target_;
    std::size_t size_;
};

/// For the jobs that have only single and double precision.
bool wants_single(std::uint32_t precision);

}  // namespace lockstep::api
