#include "cli/command.hpp"

#include <algorithm>

namespace lockstep::cli {

std::vector<Option> with_common_options(std::vector<Option> own) {
    own.push_back({"--json", "", "Print the result as one JSON object"});
    own.push_back({"--quiet", "", "Show no progress bar"});
    return own;
}

Command splittable(Command command) {
    command.splits = true;
    std::ranges::find(command.options, "--device", &Option::name)->help += "; all, or a list such as 0,2";
    return command;
}

Option output_option(const std::string& help) {
    return {"-o,--output", "FILE", help + "; may be repeated", Option::Times::repeatable};
}

std::vector<Option> with_device_options(std::vector<Option> own) {
    own.push_back({"--device", "SPEC", "cpu, gpu, an index, part of a name, or reference (also LOCKSTEP_DEVICE)"});
    own.push_back({"--kernel-shape", "cpu|gpu", "Kernels to use (default: by the device's type)"});
    return with_common_options(std::move(own));
}

std::vector<Option> with_job_options(std::vector<Option> own) {
    own.push_back({"--verify", "", "Compare with the serial reference (on a sample, if the job is big)"});
    return with_device_options(std::move(own));
}

}  // namespace lockstep::cli
