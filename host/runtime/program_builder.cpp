#include "runtime/program_builder.hpp"

#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/build_error.hpp"
#include "runtime/build_variables.hpp"

#include <fmt/core.h>

namespace lockstep::runtime {
namespace {

std::optional<cl::Program> from_binary(const Queue& queue, const std::string& binary, const char* options) {
    try {
        const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
        cl::Program program(queue.context, {queue.device}, binaries);
        program.build(queue.device, options);
        return program;
    } catch (const cl::Error&) {  // the driver changed without saying so in its version
        return std::nullopt;
    }
}

}  // namespace

/// No option may relax the arithmetic. Warnings are off because PoCL prints them on the user's terminal.
const char* options_for(const DeviceInfo& info) {
    return info.fp32.exact_divide_sqrt ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt" : "-cl-std=CL1.2 -w";
}

cl::Program from_source(Queue& queue, std::string_view path, const std::string& source, const char* options) {
    cl::Program program(queue.context, source);
    // Not Program::build, which asks for the log after any failure, and can throw that request's error in its place.
    const cl::Error outcome(clBuildProgram(program(), 0, nullptr, options, nullptr, nullptr), "clBuildProgram");
    if (outcome.err() == CL_BUILD_PROGRAM_FAILURE) {
        const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queue.device);
        throw BuildError(fmt::format("\"{}\" could not build {}: {}.", queue.device_name, path, describe(outcome)),
                         std::string(io::trim(log)));
    }
    if (outcome.err() != CL_SUCCESS) queue.fail(outcome);
    return program;
}

std::string build_key(const DeviceInfo& info, std::string_view source) {
    std::string environment = "environment:";
    for (const std::string& name : build_variables())
        environment += fmt::format(" {}={}", name, os::environment(name.c_str()));
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", info.platform, info.platform_version, info.name, info.version,
                       info.driver, options_for(info), environment, source);
}

cl::Program build_program(Queue& queue, const DeviceInfo& info, const BinaryCache& cache, std::string_view path,
                          const std::string& source) {
    const std::string key = build_key(info, source);
    if (const auto binary = cache.load(key)) {
        if (const auto program = from_binary(queue, *binary, options_for(info))) return *program;
    }
    return queue.checked([&] {
        cl::Program program = from_source(queue, path, source, options_for(info));
        if (cache.takes_entries()) {
            const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
            cache.store(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
        }
        return program;
    });
}

}  // namespace lockstep::runtime
