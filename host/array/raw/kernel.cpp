#include "array/raw/kernel.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "runtime/build_error.hpp"
#include "runtime/source_log.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::array::raw {
namespace {

/// In the order of Type.
constexpr std::array<std::string_view, 12> c_names{"uchar",  "char", "short", "int",  "long",  "uchar",
                                                   "ushort", "uint", "ulong", "half", "float", "double"};

/// Warnings are off because PoCL prints them on the terminal. Nothing else differs from a driver's defaults.
std::string options_with(const std::string& users) {
    return std::string(io::trim(fmt::format(
        "-cl-kernel-arg-info -w {}{}", users.find("-cl-std=") == std::string::npos ? "-cl-std=CL1.2 " : "", users)));
}

/// Fills in a built-in type. False for any other.
bool read_type_name(Parameter& parameter) {
    const std::size_t digits = std::min(parameter.type.find_first_of("0123456789"), parameter.type.size());
    const auto found = std::find(c_names.begin() + 1, c_names.end(), parameter.type.substr(0, digits));
    const unsigned lanes =
        digits == parameter.type.size() ? 1 : io::to_integer<unsigned>(parameter.type.substr(digits)).value_or(0);
    if (found == c_names.end() || lanes > 16 || (lanes != 3 && !std::has_single_bit(lanes))) return false;
    parameter.number = static_cast<Type>(found - c_names.begin());
    parameter.lanes = lanes;
    parameter.bytes = std::bit_ceil(lanes) * bytes_of(*parameter.number);
    return true;
}

/// A driver gives only the name of a typedef, so a kernel behind the user's finds out what it stands for. -1 / 2 is 0
/// in a signed type, and has its highest bit set only in a real one. A struct cannot even be divided.
void ask_driver(Parameter& parameter, runtime::Device& device, const std::string& text, const std::string& options) {
    const auto answer_to = [&](std::string_view statements) -> std::optional<std::array<std::uint32_t, 3>> {
        const std::string probe = fmt::format("{}\n#line 1 \"probe\"\ntypedef {} lockstep_type;\n__kernel void "
                                              "lockstep_probe(__global uint* lockstep_out) {{\n"
                                              "lockstep_out[0] = sizeof(lockstep_type); {} }}\n",
                                              text, parameter.type, statements);
        try {
            const runtime::RawKernel kernel =
                runtime::RawProgram(device, {"probe", probe}, options).kernel("lockstep_probe");
            std::array<std::uint32_t, 3> answer{};
            const runtime::RawBuffer buffer(device, sizeof answer, 0);
            buffer.write(0, std::as_bytes(std::span(answer)));
            kernel.launch({}, {{{.buffer = buffer.handle()}}});
            buffer.read(0, std::as_writable_bytes(std::span(answer)));
            return answer;
        } catch (const runtime::BuildError&) {
            return std::nullopt;
        }
    };
    constexpr std::string_view for_numbers =
        "lockstep_type lockstep_half = (lockstep_type)(-1) / (lockstep_type)(2); lockstep_out[1] = "
        "vec_step(lockstep_type);\n"
        "lockstep_out[2] = ((uchar*)&lockstep_half)[sizeof(lockstep_type) / vec_step(lockstep_type) - 1];";
    if (const auto answer = parameter.type.starts_with("struct ") ? std::nullopt : answer_to(for_numbers)) {
        const auto [bytes, lanes, highest_byte] = *answer;
        parameter.number = formula::type_of(highest_byte == 0 ? 'i' : highest_byte < 0x80 ? 'u' : 'f', bytes / lanes);
        // vec_step counts the spare lane of a vector of three.
        parameter.lanes = lanes == 4 && !answer_to("lockstep_type lockstep_vector; lockstep_vector.w = 0;") ? 3 : lanes;
        parameter.bytes = bytes;
    } else {
        parameter.bytes = std::max(answer_to("").value_or(std::array{1U, 0U, 0U})[0], 1U);
    }
}

std::string chosen_kernel(const Source& source, const std::vector<std::string>& names, const std::string& wanted) {
    if (names.empty()) throw input_error("{} has no kernel; start one as `kernel void name(...)`", source.name());
    if (wanted.empty() && names.size() > 1)
        throw input_error("{} has the kernels {}; choose one with [:name:]", source.name(), fmt::join(names, ", "));
    if (!wanted.empty() && std::ranges::count(names, wanted) == 0)
        throw input_error("{} has no kernel '{}'; choose from {}", source.name(), io::printable(wanted),
                          fmt::join(names, ", "));
    return wanted.empty() ? names.front() : wanted;
}

}  // namespace

std::string_view c_name(Type type) {
    return c_names.at(static_cast<std::size_t>(type));
}

std::string Parameter::text() const {
    if (space == Space::value || is_opaque) return fmt::format("{} {}", type, name);
    if (space == Space::constant) return fmt::format("constant {}* {}", type, name);
    return fmt::format("{} {}{}* {}", space == Space::global ? "global" : "local", is_const ? "const " : "", type,
                       name);
}

Kernel::Kernel(runtime::Device& device, const Source& source, const BuildOptions& options)
    : device_(device), source_(source) {
    std::string text = options.prelude;
    for (const runtime::Define& define : options.defines)
        text += fmt::format("#define {} {}\n", define.name, define.value);
    text += source.text();
    const std::string flags = options_with(options.options);
    runtime::SourceLog::record(nullptr, device.info().name, options.name.empty() ? "kernel" : options.name, flags,
                               [&] { return text; });
    try {
        const runtime::RawProgram program(device, {source.name(), text}, flags);
        name_ = chosen_kernel(source, program.kernel_names(), options.name);
        built_ = program.kernel(name_);
    } catch (const runtime::BuildError& error) {
        const bool lacks_doubles = !device.info().fp64.available && text.find("double") != std::string::npos;
        throw input_error("{} does not build on \"{}\"{}:\n{}", source.name(), device.info().name,
                          lacks_doubles ? ", which has no double precision" : "", source.explain(error.log(), text));
    }
    for (const runtime::RawParameter& given : built_.parameters()) parameters_.push_back({given});
    for (Parameter& parameter : parameters_) {
        if (parameter.is_opaque)
            refuse(fmt::format("{} is an image or a sampler, which cannot be passed; use a global pointer",
                               parameter.name));
        const Parameter& first = *std::ranges::find(parameters_, parameter.type, &Parameter::type);
        if (&first != &parameter)
            std::tie(parameter.number, parameter.lanes, parameter.bytes) =
                std::tie(first.number, first.lanes, first.bytes);
        else if (!read_type_name(parameter))
            ask_driver(parameter, device, text, flags);
    }
}

std::string Kernel::signature() const {
    std::vector<std::string> texts;
    for (const Parameter& parameter : parameters_) texts.push_back(parameter.text());
    return fmt::format("{}({})", name_, fmt::join(texts, ", "));
}

void Kernel::refuse(const std::string& problem) const {
    throw input_error("{}: {}", signature(), problem);
}

}  // namespace lockstep::array::raw
