#include "runtime/program_builder.hpp"

#include "io/text.hpp"
#include "runtime/build_error.hpp"

#include <fmt/core.h>

namespace lockstep::runtime {
namespace {

// No option here may relax the arithmetic. Warnings are off because PoCL prints them on the user's terminal.
constexpr const char* options = "-cl-std=CL1.2 -w";

std::optional<cl::Program> from_binary(const Queue& queue, const std::string& binary) {
    try {
        const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
        cl::Program program(queue.context, {queue.device}, binaries);
        program.build(queue.device, options);
        return program;
    } catch (const cl::Error&) {  // the driver changed without saying so in its version
        return std::nullopt;
    }
}

cl::Program from_source(const Queue& queue, std::string_view path, const std::string& source) {
    cl::Program program(queue.context, source);
    // Not Program::build, which asks for the log after any failure, and can throw that request's error in its place.
    const cl::Error outcome(clBuildProgram(program(), 0, nullptr, options, nullptr, nullptr), "clBuildProgram");
    if (outcome.err() == CL_BUILD_PROGRAM_FAILURE) {
        const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queue.device);
        throw BuildError(fmt::format("\"{}\" could not build {}: {}.", queue.device_name, path, describe(outcome)),
                         std::string(io::trim(log)));
    }
    if (outcome.err() != CL_SUCCESS) throw_device_error(queue.device_name, outcome);
    return program;
}

}  // namespace

cl::Program build_program(const Queue& queue, const DeviceInfo& info, const BinaryCache& cache, std::string_view path,
                          const std::string& source) {
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", info.platform, info.platform_version, info.name,
                                        info.version, info.driver, options, source);
    if (const auto binary = cache.load(key)) {
        if (const auto program = from_binary(queue, *binary)) return *program;
    }
    return checked(queue.device_name, [&] {
        cl::Program program = from_source(queue, path, source);
        if (cache.enabled()) {
            const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
            cache.store(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
        }
        return program;
    });
}

}  // namespace lockstep::runtime
