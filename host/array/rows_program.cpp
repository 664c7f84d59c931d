#include "array/program.hpp"
#include "array/rows_plan.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/build_error.hpp"

#include <fmt/format.h>

namespace lockstep::array {
namespace {

std::string c_type(Type type, const runtime::DeviceInfo& device) {
    if (type == Type::f16)
        throw input_error(
            "rows takes no float16, which most devices cannot compute in; convert with map [:dtype=float32:]");
    if (type == Type::f64 && !device.fp64.available)
        throw input_error("\"{}\" has no double precision; use float32 arrays, or another [:device:]", device.name);
    if (is_real(type)) return type == Type::f32 ? "float" : "double";
    constexpr std::array names{"char", "short", "int", "long"};
    return (kind_of(type) == 'i' ? "" : "u") + std::string(names.at(std::countr_zero(bytes_of(type))));
}

/// Without whatever would end a string literal, or start an escape or a trigraph in one.
std::string quotable(std::string text) {
    for (char& c : text)
        if (c == '"' || c == '\\' || c == '?' || static_cast<unsigned char>(c) < ' ') c = '_';
    return text;
}

/// A header would be looked for in the wrong folder, and a change in it would not reach the drivers' caches.
void refuse_includes(const RowsRequest& request) {
    for (io::Lines lines(io::without_byte_order_mark(request.source)); lines.next();) {
        const std::string_view line = io::trim(lines.text());
        if (line.starts_with('#') && io::trim(line.substr(1)).starts_with("include"))
            throw input_error("{}:{}: a rows file cannot include another; paste that file's text in", request.path,
                              lines.number());
    }
}

}  // namespace

runtime::Kernel build_rows(const RowsRequest& request, const RowsPlan& plan, runtime::Device& device) {
    refuse_includes(request);
    runtime::Defines defines;
    std::vector<std::string> parameters, arguments;
    std::string inputs, outputs, sizes, normalise;
    const auto name_type = [&](const std::string& macro, Type type) {
        defines.emplace_back(macro, c_type(type, device.info()));
        defines.emplace_back(macro + "_IS_FLOAT", is_real(type));
        return c_type(type, device.info());
    };
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
        const std::string type = name_type(fmt::format("IN{}", i), plan.inputs[i].type);
        const bool scalar = plan.inputs[i].shape.empty();
        inputs += fmt::format(" X(lockstep_in{}, const {})", i, type);
        parameters.push_back(scalar ? type : "global const " + type + "*");
        arguments.push_back(fmt::format("{}lockstep_in{}", scalar ? "*" : "", i));
    }
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        const Type dtype = plan.outputs[i].type;
        const std::string type = name_type(fmt::format("OUT{}", i), dtype), name = fmt::format("lockstep_out{}", i);
        outputs += fmt::format(" X({}, {})", name, type);
        if (is_real(dtype) || dtype == Type::boolean)
            normalise += fmt::format(" LOCKSTEP_NORMALISE_{}({})", tag_of(dtype), name);
        parameters.push_back("global " + type + "*");
        arguments.push_back(name);
    }
    for (std::size_t i = 0; i < plan.sizes.size(); ++i) {
        sizes += fmt::format(" X(lockstep_size{})", i);
        parameters.emplace_back("const long");
        arguments.push_back(fmt::format("lockstep_size{}", i));
    }
    defines.insert(defines.end(), {{"LOCKSTEP_INPUTS(X)", inputs},
                                   {"LOCKSTEP_OUTPUTS(X)", outputs},
                                   {"LOCKSTEP_SIZES(X)", sizes},
                                   {"LOCKSTEP_ARGUMENTS", fmt::format("{}", fmt::join(arguments, ", "))},
                                   {"LOCKSTEP_NORMALISE", normalise}});

    // C only warns of a pointer of the wrong type, and would misread the array. A conflict with this is an error.
    const std::string prototype = fmt::format("void row({})", fmt::join(parameters, ", "));
    const std::string source =
        fmt::format("{}static {};\n#line 1 \"{}\"\n{}\n\n#include \"array/rows.cl\"\n",
                    device.info().fp64.available ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", prototype,
                    quotable(request.path), io::without_byte_order_mark(request.source));
    if (source.find('\0') != std::string::npos)
        throw input_error("{} is not plain text; save it as UTF-8, not as UTF-16", request.path);
    if (request.source.find("row") == std::string::npos)
        throw input_error("{} must define {}", request.path, prototype);
    try {
        return device.kernel({"the signature", source}, "lockstep_rows", defines, runtime::Reals::drivers);
    } catch (const runtime::BuildError& error) {
        throw input_error("{} does not build. The driver's log:\n{}\nFor these inputs it must define {}", request.path,
                          error.log(), prototype);
    }
}

}  // namespace lockstep::array
