#include "cli/commands.hpp"
#include "cli/diagnostics_output.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

Exit run_doctor(const Arguments& arguments) {
    diagnostics::DoctorRequest request;
    request.root = arguments.text("root").value_or("/");
    request.max_seconds = arguments.seconds("max-seconds").value_or(request.max_seconds);
    if (std::error_code ignored; !std::filesystem::is_directory(request.root, ignored))
        arguments.reject("root", "a folder");
    const diagnostics::Diagnosis diagnosis = diagnostics::doctor(request);

    const Json json = doctor_json(diagnosis);
    std::string text;
    for (const Json& finding : json["findings"]) {
        text += fmt::format("{:<9}{}\n", finding["severity"].get<std::string>(), finding["message"].get<std::string>());
        if (const std::string fix = finding["fix"]; !fix.empty()) text += fmt::format("{:<9}fix: {}\n", "", fix);
    }
    const std::size_t usable = diagnosis.usable_devices;
    const std::string verdict =
        usable == 0 ? "No device is usable."
                    : io::counted(usable, "usable device") + ". `lockstep selftest` checks one in depth.";
    arguments.front_end.show(json, fmt::format("{}\n{}\n", text, verdict));
    return usable == 0 ? Exit::check_failed : Exit::done;
}

}  // namespace

Command doctor_command() {
    return {
        "doctor", "Find out why an OpenCL device is missing or wrong, and how to fix it",
        with_common_options({{"max-seconds", "T", "How long a driver may take before it counts as hung (default 20)"},
                             {"root", "DIR", "Look for /etc, /sys, /dev and /usr under this folder (Linux only)"}}),

        run_doctor};
}

}  // namespace lockstep::cli
