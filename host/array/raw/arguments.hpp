#pragma once
// From what a user writes for a kernel's parameters to the bytes that it gets.

#include "array/input.hpp"
#include "array/raw/kernel.hpp"

namespace lockstep::array::raw {

/// NAME=VALUE, before the parameter's type is known.
struct Given {
    enum class Kind { input, zeros, ones, arange, local };

    std::string name;
    Kind kind = Kind::input;
    std::optional<Input> input;
    Shape shape;              ///< of the other kinds; empty for local(group)
    bool is_picture = false;  ///< the shape was written as 600x400, and so leaves out a vector's lanes
};

/// Reads NAME=INPUT as `parse_input` does, or NAME=zeros(SHAPE), ones(SHAPE), arange(SHAPE) or local(COUNT).
Given parse_given(std::string_view assignment, const io::CsvOptions& csv = {});

struct Argument {
    Layout layout;             ///< as the user sees the elements: a vector's lanes are the last axis
    io::SharedBytes contents;  ///< as the kernel does
    std::uint64_t local_bytes = 0;
    /// In place of `contents`: a buffer that has the elements at its start, and `DeviceArray::padding` behind them.
    runtime::Buffer<std::byte>* resident = nullptr;

    /// The array that the user sees in such bytes.
    [[nodiscard]] Array view(io::SharedBytes bytes) const;
};

/// An array in the parameter's type. Throws InputError unless an integer type holds each element exactly.
Argument converted(const Kernel& kernel, const Parameter& parameter, const Array& array);
/// Throws InputError unless an array of this layout can be passed as it is.
void check_unconverted(const Kernel& kernel, const Parameter& parameter, const Layout& layout);
Argument local_memory(const Kernel& kernel, const Parameter& parameter, std::uint64_t count);

/// The arguments in the order of the parameters. Throws InputError for any that is missing, unknown or of a wrong kind.
std::vector<Argument> bind(const Kernel& kernel, std::span<const Given> values, const Sides& group,
                           std::vector<std::string>& warnings);

/// The place of the array that an option names. Throws InputError if the kernel has none such.
std::size_t buffer_named(const Kernel& kernel, std::string_view name);

}  // namespace lockstep::array::raw
