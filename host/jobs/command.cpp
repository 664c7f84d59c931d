#include "jobs/command.hpp"

#include "io/error.hpp"
#include "jobs/session.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/source_log.hpp"

#include <algorithm>

namespace lockstep::jobs {

std::span<const Command> all_jobs() {
    // Never destroyed, because a caller's atexit handler may run a job.
    static const auto* const all =
        new std::array{mandelbrot_command(), locate_command(), zoom_command(), pi_command(),     mc_command(),
                       life_command(),       census_command(), map_command(),  stencil_command()};
    return *all;
}

Exit run_command(const Command& command, const Arguments& arguments) {
    if (!command.splits && arguments.front_end.ranks != nullptr)
        throw input_error(
            "{} cannot be split over ranks; run it as one process, or set LOCKSTEP_MPI=0 to run it in each",
            command.name);
    if (!command.splits && std::ranges::count(command.options, "device", &Option::name) != 0 &&
        runtime::names_several(device_spec(arguments)))
        throw input_error("{} cannot be split over devices; name one with [:device:]", command.name);
    const auto folder = arguments.text("show-source");
    if (!folder) return command.run(arguments);

    io::make_folder(*folder);
    std::size_t programs = 0;
    const runtime::SourceLog log(
        runtime::SourceLog::Threads::all, [&](const std::string& kernel, const std::string& text) {
            io::OutputFile file(std::filesystem::path(*folder) / fmt::format("{:02}-{}.cl", ++programs, kernel));
            file.write(text);
            file.commit();
        });
    const Exit status = command.run(arguments);
    if (std::error_code ignored; std::filesystem::is_empty(*folder, ignored))
        arguments.front_end.warn(fmt::format("this job ran on the host, so {} has no OpenCL C", *folder));
    return status;
}

std::vector<Option> with_common_options(std::vector<Option> own) {
    own.push_back({"json", "", "Print the result as one JSON object"});
    own.push_back({"quiet", "", "Show no progress bar"});
    return own;
}

Command splittable(Command command) {
    command.splits = true;
    std::ranges::find(command.options, "device", &Option::name)->help += "; all, or a list such as 0,2";
    return command;
}

Option output_option(const std::string& help) {
    return {"output", "FILE", help + "; may be repeated", Option::Times::repeatable};
}

Option show_source_option() {
    return {"show-source", "FOLDER/", "Write each program's OpenCL C and build options there"};
}

std::vector<Option> with_device_options(std::vector<Option> own) {
    own.push_back({"device", "SPEC", "cpu, gpu, an index, part of a name, or reference (also LOCKSTEP_DEVICE)"});
    own.push_back(
        {"kernel-shape", "cpu|gpu", "Kernels to use (also LOCKSTEP_KERNEL_SHAPE; default: by the device's type)"});
    own.push_back(show_source_option());
    return with_common_options(std::move(own));
}

std::vector<Option> with_job_options(std::vector<Option> own) {
    own.push_back({"verify", "", "Compare with the serial reference (on a sample, if the job is big)"});
    return with_device_options(std::move(own));
}

}  // namespace lockstep::jobs
