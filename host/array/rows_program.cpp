#include "array/device_array.hpp"
#include "array/raw/kernel.hpp"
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
    return std::string(raw::c_name(type));
}

}  // namespace

runtime::Kernel build_rows(const RowsRequest& request, const RowsPlan& plan, runtime::Device& device) {
    const raw::Source users(request.path, request.source);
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
                                   {"LOCKSTEP_NORMALISE", normalise},
                                   {"LOCKSTEP_GUARD_BYTES", DeviceArray::padding}});

    // C only warns of a pointer of the wrong type, and would misread the array. A conflict with this is an error.
    const std::string prototype = fmt::format("void row({})", fmt::join(parameters, ", "));
    const std::string source = fmt::format(
        "{}static {};\n{}\n#include \"array/rows.cl\"\n",
        device.info().fp64.available ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", prototype, users.text());
    if (!users.calls("row")) throw input_error("{} must define {}", request.path, prototype);
    try {
        return device.kernel({"the signature", source}, "lockstep_rows", defines, runtime::Reals::drivers);
    } catch (const runtime::BuildError& error) {
        throw input_error("{} does not build:\n{}\nFor these inputs it must define {}", request.path,
                          users.explain(error.log()), prototype);
    }
}

}  // namespace lockstep::array
