#pragma once
// OpenCL C's types, as far as they decide which operations are on reals.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime::emulation {

struct Member;

struct Type {
    enum class Kind { none, boolean, signed_integer, unsigned_integer, real, pointer, record, function };

    Kind kind = Kind::none;  ///< an array counts as a pointer
    int bytes = 0, lanes = 1;
    std::shared_ptr<const Type> inner;             ///< what a pointer points at, or a function returns
    std::shared_ptr<std::vector<Member>> members;  ///< of a record; a function's parameters

    /// The type that a word such as `uint4` names.
    static std::optional<Type> named(std::string_view word);
    static Type pointer_to(Type target);

    [[nodiscard]] bool is_number() const { return bytes != 0; }
    [[nodiscard]] Type with_lanes(int count) const { return {kind, bytes, count}; }
    /// The word for a number's type.
    [[nodiscard]] std::string name() const;
    /// What a comparison of two such values gives.
    [[nodiscard]] Type truth() const;
    /// The type of a record's member, or of a vector's components such as `lo` and `s0`.
    [[nodiscard]] std::optional<Type> member(std::string_view word) const;
};

struct Member {
    std::string name;
    Type type;
};

/// The type in which an operator takes two numbers (OpenCL 1.2, 6.2.6).
Type common_type(const Type& a, const Type& b);

}  // namespace lockstep::runtime::emulation
