#pragma once
// A kernel of a user's own OpenCL C, built for one device.
//
//     const Kernel add(device, source, {.name = "add"});
//     const Grid grid(global, default_group(global, add.limits()));
//     const Outcome outcome = run(add, grid, bind(add, values, grid.group, warnings));

#include "array/array.hpp"
#include "array/raw/grid.hpp"
#include "array/raw/source.hpp"

namespace lockstep::array::raw {

struct Parameter : runtime::RawParameter {
    std::optional<Type> number;  ///< the type of a scalar or of a vector's lanes; nothing for a struct
    unsigned lanes = 1;
    std::size_t bytes = 0;  ///< of one element; a vector of three has room for four

    [[nodiscard]] bool is_buffer() const { return space == Space::global || space == Space::constant; }
    /// "global const float* a".
    [[nodiscard]] std::string text() const;
};

/// OpenCL C's name for a type.
std::string_view c_name(Type type);

struct BuildOptions {
    std::string name;  ///< may be empty if the source has one kernel
    runtime::Defines defines;
    std::string options;  ///< for the driver's compiler
    std::string prelude;  ///< goes before the defines
};

class Kernel {
public:
    /// Throws InputError if the source does not build, or has no such kernel. Both must outlive the kernel.
    Kernel(runtime::Device& device, const Source& source, const BuildOptions& options);

    [[nodiscard]] runtime::Device& device() const { return device_; }
    [[nodiscard]] const Source& source() const { return source_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
    [[nodiscard]] const runtime::RawKernel& built() const { return built_; }
    [[nodiscard]] const runtime::RawKernel::Limits& limits() const { return built_.limits(); }
    /// "add(global const float* a, int n)".
    [[nodiscard]] std::string signature() const;

    /// Throws InputError about an argument, with the signature.
    [[noreturn]] void refuse(const std::string& problem) const;

private:
    runtime::Device& device_;
    const Source& source_;
    std::string name_;
    runtime::RawKernel built_;
    std::vector<Parameter> parameters_;
};

}  // namespace lockstep::array::raw
