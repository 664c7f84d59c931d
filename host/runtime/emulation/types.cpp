#include "runtime/emulation/types.hpp"

#include "io/text.hpp"

#include <algorithm>
#include <array>

namespace lockstep::runtime::emulation {
namespace {

struct Scalar {
    std::string_view name;
    Type::Kind kind;
    int bytes;
};

using enum Type::Kind;
constexpr std::array<Scalar, 13> scalars{{{"void", none, 0},
                                          {"bool", boolean, 1},
                                          {"char", signed_integer, 1},
                                          {"short", signed_integer, 2},
                                          {"int", signed_integer, 4},
                                          {"long", signed_integer, 8},
                                          {"uchar", unsigned_integer, 1},
                                          {"ushort", unsigned_integer, 2},
                                          {"uint", unsigned_integer, 4},
                                          {"ulong", unsigned_integer, 8},
                                          {"size_t", unsigned_integer, 8},
                                          {"float", real, 4},
                                          {"double", real, 8}}};

}  // namespace

std::optional<Type> Type::named(std::string_view word) {
    const std::size_t letters = word.find_last_not_of("0123456789") + 1;
    const auto* const scalar = std::ranges::find(scalars, word.substr(0, letters), &Scalar::name);
    const int lanes = io::to_integer<int>(word.substr(letters)).value_or(1);
    if (scalar == scalars.end() || (letters != word.size() && (lanes < 2 || lanes > 16))) return std::nullopt;
    return Type{scalar->kind, scalar->bytes, lanes};
}

Type Type::pointer_to(Type target) {
    return {.kind = pointer, .inner = std::make_shared<const Type>(std::move(target))};
}

std::string Type::name() const {
    const auto is_mine = [&](const Scalar& each) { return each.kind == kind && each.bytes == bytes; };
    const auto* const scalar = std::ranges::find_if(scalars, is_mine);
    return scalar == scalars.end() ? "" : std::string(scalar->name) + (lanes == 1 ? "" : std::to_string(lanes));
}

Type Type::truth() const {
    return {signed_integer, lanes == 1 ? 4 : bytes, lanes};
}

std::optional<Type> Type::member(std::string_view word) const {
    if (kind == record) {
        const auto found = std::ranges::find(*members, word, &Member::name);
        return found == members->end() ? std::nullopt : std::optional(found->type);
    }
    if (lanes == 1) return std::nullopt;
    if (word == "lo" || word == "hi" || word == "even" || word == "odd") return with_lanes((lanes + 1) / 2);
    return with_lanes(static_cast<int>(word.size()) - (word.starts_with('s') ? 1 : 0));
}

Type common_type(const Type& a, const Type& b) {
    if (a.lanes != 1 || b.lanes != 1) return a.lanes != 1 ? a : b;
    const auto rank = [](const Type& type) { return std::tuple(type.kind == real, type.bytes, type.kind); };
    const Type& wider = rank(a) < rank(b) ? b : a;
    return wider.bytes < 4 ? wider.truth() : wider;
}

}  // namespace lockstep::runtime::emulation
