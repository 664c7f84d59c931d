#pragma once
// NumPy's numeric types, and single values of them.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::formula {

enum class Type : std::uint8_t { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64 };

/// NumPy's name for a type: "uint8".
std::string_view to_string(Type type);
/// The type that NumPy calls `name`. The names int, float and double are known too.
std::optional<Type> type_named(std::string_view name);

/// A type's kind: b, i, u or f, as in a .npy header.
char kind_of(Type type);
std::size_t bytes_of(Type type);
Type type_of(char kind, std::size_t bytes);
/// The name of a type in array/elements.cl: "u8".
std::string tag_of(Type type);

inline bool is_real(Type type) {
    return type >= Type::f16;
}

/// The type in which values of `type` are held and computed: i64, u64, f32 or f64.
Type held_as(Type type);

/// The type that two types have in common, as numpy.promote_types gives it.
Type promote(Type a, Type b);

/// The bits of a value in the type that holds it. Which type that is, the context says.
struct Value {
    std::uint64_t bits = 0;

    bool operator==(const Value&) const = default;

    static Value of(std::int64_t number) { return {static_cast<std::uint64_t>(number)}; }
    static Value of(std::uint64_t number) { return {number}; }
    static Value of(float number) { return {std::bit_cast<std::uint32_t>(number)}; }
    static Value of(double number) { return {std::bit_cast<std::uint64_t>(number)}; }

    template <class T>
    [[nodiscard]] T as() const {
        if constexpr (sizeof(T) == 4)
            return std::bit_cast<T>(static_cast<std::uint32_t>(bits));
        else
            return std::bit_cast<T>(bits);
    }
};

/// Converts as NumPy's astype does, except that a real number saturates an integer type, and NaN gives 0.
Value convert(Value value, Type from, Type to);

/// Read and write an array's element. Every NaN is stored with the same bits.
Value load(Type type, const std::byte* element);
void store(Type type, Value value, std::byte* element);

struct Number {
    Type type = Type::i64;
    Value value;

    [[nodiscard]] Value as(Type other) const { return convert(value, type, other); }
    [[nodiscard]] double real() const { return as(Type::f64).as<double>(); }
    /// Whether an integer or boolean type has exactly this value. A real type is taken to have every one.
    [[nodiscard]] bool fits(Type other) const;
};

/// The shortest text that reads back as the same number.
std::string to_string(const Number& number);

}  // namespace lockstep::formula
