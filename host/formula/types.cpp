#include "formula/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace lockstep::formula {
namespace {

struct Facts {
    std::string_view name;
    char kind;
    std::size_t bytes;
};

constexpr std::array<Facts, 12> facts{{{"bool", 'b', 1},
                                       {"int8", 'i', 1},
                                       {"int16", 'i', 2},
                                       {"int32", 'i', 4},
                                       {"int64", 'i', 8},
                                       {"uint8", 'u', 1},
                                       {"uint16", 'u', 2},
                                       {"uint32", 'u', 4},
                                       {"uint64", 'u', 8},
                                       {"float16", 'f', 2},
                                       {"float32", 'f', 4},
                                       {"float64", 'f', 8}}};

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The exponent of the last place of a float16 of this size.
int half_last_place(double size) {
    return std::ilogb(std::max(size, 0x1p-14)) - 10;
}

double nearest_half(double x) {
    if (!std::isfinite(x)) return x;
    const int place = half_last_place(std::abs(x));
    const double nearest = std::ldexp(std::nearbyint(std::ldexp(x, -place)), place);
    return std::abs(nearest) > 65504 ? std::copysign(infinity, x) : nearest;
}

std::uint64_t half_bits(double x) {
    if (std::isnan(x)) return 0x7e00;
    const double size = std::min(std::abs(nearest_half(x)), 65536.0);
    const int place = half_last_place(size);
    return (std::signbit(x) ? 0x8000 : 0) + (place + 24) * 1024 + static_cast<int>(std::ldexp(size, -place));
}

float half_value(std::uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const int fraction = static_cast<int>(bits & 1023);
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? infinity : std::nan("");
    return static_cast<float>((bits & 0x8000) != 0 ? -size : size);
}

Value wrapped(std::uint64_t bits, Type type) {
    const std::size_t unused = 64 - 8 * bytes_of(type);
    if (kind_of(type) == 'i') return Value::of(static_cast<std::int64_t>(bits << unused) >> unused);
    return {bits << unused >> unused};
}

Value saturated(double x, Type type) {
    const bool is_signed = kind_of(type) == 'i';
    const int bits = 8 * static_cast<int>(bytes_of(type)) - (is_signed ? 1 : 0);
    if (std::isnan(x)) return {};
    if (x >= std::ldexp(1, bits)) return {~std::uint64_t{0} >> (64 - bits)};
    if (is_signed) return Value::of(static_cast<std::int64_t>(std::max(x, -std::ldexp(1, bits))));
    return Value::of(static_cast<std::uint64_t>(std::max(x, 0.0)));
}

template <class T>
Value converted(T x, Type to) {
    if (to == Type::boolean) return {x != 0 ? 1U : 0U};
    if (to == Type::f64) return Value::of(static_cast<double>(x));
    if (to == Type::f32) return Value::of(static_cast<float>(x));
    if (to == Type::f16) return Value::of(static_cast<float>(nearest_half(static_cast<double>(x))));
    if constexpr (std::is_integral_v<T>)
        return wrapped(static_cast<std::uint64_t>(x), to);
    else
        return saturated(static_cast<double>(x), to);
}

}  // namespace

std::string_view to_string(Type type) {
    return facts.at(static_cast<std::size_t>(type)).name;
}

std::optional<Type> type_named(std::string_view name) {
    if (name == "int") return Type::i64;
    if (name == "float" || name == "double") return Type::f64;
    const auto found = std::ranges::find(facts, name, &Facts::name);
    return found == facts.end() ? std::nullopt : std::optional(static_cast<Type>(found - facts.begin()));
}

char kind_of(Type type) {
    return facts.at(static_cast<std::size_t>(type)).kind;
}

std::size_t bytes_of(Type type) {
    return facts.at(static_cast<std::size_t>(type)).bytes;
}

std::string tag_of(Type type) {
    return fmt::format("{}{}", kind_of(type), 8 * bytes_of(type));
}

Type type_of(char kind, std::size_t bytes) {
    const auto matches = [&](const Facts& type) { return type.kind == kind && type.bytes == bytes; };
    return static_cast<Type>(std::ranges::find_if(facts, matches) - facts.begin());
}

Type held_as(Type type) {
    if (type == Type::f16) return Type::f32;
    return type < Type::u64 ? Type::i64 : type;
}

Type promote(Type a, Type b) {
    if (a > b) std::swap(a, b);
    if (a == Type::boolean || kind_of(a) == kind_of(b)) return b;
    if (is_real(b)) return type_of('f', std::clamp<std::size_t>(2 * bytes_of(a), bytes_of(b), 8));
    return b == Type::u64 ? Type::f64 : type_of('i', std::max(bytes_of(a), 2 * bytes_of(b)));
}

Value convert(Value value, Type from, Type to) {
    switch (held_as(from)) {
    case Type::f32: return converted(value.as<float>(), to);
    case Type::f64: return converted(value.as<double>(), to);
    case Type::u64: return converted(value.bits, to);
    default: return converted(value.as<std::int64_t>(), to);
    }
}

Value load(Type type, const std::byte* element) {
    Value value;
    std::memcpy(&value.bits, element, bytes_of(type));
    if (type == Type::f16) return Value::of(half_value(value.bits));
    return is_real(type) ? value : converted(value.bits, type);
}

void store(Type type, Value value, std::byte* element) {
    if (type == Type::f16) value.bits = half_bits(static_cast<double>(value.as<float>()));
    if (type == Type::f32 && std::isnan(value.as<float>())) value.bits = 0x7fc00000;
    if (type == Type::f64 && std::isnan(value.as<double>())) value.bits = 0x7ff8000000000000;
    std::memcpy(element, &value.bits, bytes_of(type));
}

bool Number::fits(Type other) const {
    if (is_real(other)) return true;
    const Number there{other, as(other)};
    return there.real() == real() && (!is_real(type) || real() < std::ldexp(1, other == Type::u64 ? 64 : 63));
}

std::string to_string(const Number& number) {
    if (number.type == Type::boolean) return number.value.bits != 0 ? "true" : "false";
    switch (held_as(number.type)) {
    case Type::f32: return fmt::format("{}", number.value.as<float>());
    case Type::f64: return fmt::format("{}", number.value.as<double>());
    case Type::u64: return std::to_string(number.value.bits);
    default: return std::to_string(number.value.as<std::int64_t>());
    }
}

}  // namespace lockstep::formula
