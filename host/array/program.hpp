#pragma once

#include "formula/formula.hpp"
#include "runtime/device.hpp"

#include <utility>

namespace lockstep::array {

/// A formula up to this cost spends its time on loads and stores.
inline constexpr std::uint64_t brief_cost = 24;

/// The lanes that fill a register with a brief formula's inputs, if those are narrower than 64 bits.
std::optional<unsigned> lanes_for_narrow_inputs(const formula::Formula& formula, const runtime::Device& device);

/// By how much emulation slows a formula on a device.
inline unsigned slowdown_of(const formula::Formula& formula, const runtime::DeviceInfo& info) {
    return info.slowdown(formula.uses(formula::Type::f32), formula.uses(formula::Type::f64));
}

/// A file under kernels/array, specialised for some formulas, and the sizes that suit it on a device.
class Program {
public:
    using Functions = std::vector<std::pair<std::string_view, const formula::Formula*>>;

    /// Each of `functions` is generated under its name; the caller will `append` any without a name. `places` is the
    /// most elements that a kernel must number. `lanes` replaces the number that suits the device.
    Program(runtime::Device& device, std::string_view path, const Functions& functions, formula::Type output,
            std::uint64_t places, std::optional<unsigned> lanes = {});

    void define(std::string macro, std::string text) { defines_.emplace_back(std::move(macro), std::move(text)); }
    /// Adds source behind the file.
    void append(std::string_view source) { source_ += source; }
    [[nodiscard]] runtime::Kernel kernel(const std::string& name) const;

    /// The number of elements in one launch, a power of two: few enough to be quick, and for `buffers` arrays to fit.
    [[nodiscard]] std::uint64_t piece_size(std::size_t buffers, std::uint64_t most) const;
    /// The same number for a piece that needs no room, because its arrays stay on the device.
    [[nodiscard]] std::uint64_t resident_piece_size(std::uint64_t most) const;
    [[nodiscard]] unsigned lanes() const { return lanes_; }
    /// The grid of a launch over `rows` rows of `count` elements.
    [[nodiscard]] runtime::Grid grid(std::uint64_t count, std::uint64_t rows = 1) const;

private:
    runtime::Device& device_;
    std::string_view path_;
    std::string source_;
    runtime::Defines defines_;
    std::uint64_t cost_ = 0;
    unsigned lanes_ = 1, strip_ = 1;
};

}  // namespace lockstep::array
