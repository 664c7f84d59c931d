#include "api/arguments.hpp"

#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::api {

void check_not_null(const void* pointer, std::string_view name) {
    if (pointer == nullptr) throw InputError(fmt::format("{} cannot be null", name));
}

std::size_t checked_size(const void* given, std::size_t least, std::string_view name) {
    constexpr std::size_t most = 4096;  // more than this is a struct that was never initialised
    check_not_null(given, name);
    std::size_t size = 0;
    std::memcpy(&size, given, sizeof size);
    if (size < least || size > most)
        throw InputError(fmt::format("the struct_size of {} cannot be {}; set it to the struct's size", name, size));
    return size;
}

void check_unknown_fields(const void* given, std::size_t known, std::size_t size, std::string_view name) {
    const auto* const bytes = static_cast<const char*>(given);
    if (size > known && std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; }))
        throw InputError(fmt::format("{} has a field set that this release does not know; upgrade Lockstep", name));
}

void check_choice(std::uint32_t value, std::size_t choices, std::string_view name) {
    if (value >= choices) throw InputError(fmt::format("{} cannot be {}; it is 0 to {}", name, value, choices - 1));
}

void check_room(const void* buffer, std::size_t room, std::uint64_t rows, std::uint64_t columns, std::string_view name,
                std::string_view units) {
    if (rows == 0 || columns == 0) return;
    check_not_null(buffer, name);
    if (room / rows < columns)
        throw InputError(
            fmt::format("{} has room for {} {}, and needs room for {} x {}", name, room, units, rows, columns));
}

std::string required_text(const char* text, std::string_view name) {
    check_not_null(text, name);
    return text;
}

bool wants_single(std::uint32_t precision) {
    return chosen(precision, {false, true, false}, "this job's precision");
}

}  // namespace lockstep::api
