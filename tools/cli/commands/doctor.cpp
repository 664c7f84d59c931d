#include "diagnostics/doctor.hpp"
#include "cli/command.hpp"
#include "cli/json.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

Exit run(const Arguments& arguments) {
    diagnostics::DoctorRequest request;
    request.root = arguments.text("--root").value_or(request.root);
    request.max_seconds = arguments.seconds("--max-seconds").value_or(request.max_seconds);
    if (std::error_code ignored; !std::filesystem::is_directory(request.root, ignored))
        arguments.reject("--root", "a folder");
    const diagnostics::Diagnosis diagnosis = diagnostics::doctor(request);

    Json findings = Json::array();
    std::string text;
    for (const auto& [severity, message, fix] : diagnosis.findings) {
        const char* const word = std::array{"error", "warning", "info"}.at(static_cast<std::size_t>(severity));
        findings.push_back({{"severity", word}, {"message", message}, {"fix", fix}});
        text += fmt::format("{:<9}{}\n{}", word, message, fix.empty() ? "" : fmt::format("{:<9}fix: {}\n", "", fix));
    }
    const std::size_t usable = diagnosis.usable_devices;
    if (arguments.has("--json"))
        print_json({{"findings", findings}, {"usable_devices", usable}});
    else
        fmt::print("{}\n{}\n", text,
                   usable == 0 ? "No device is usable."
                               : io::counted(usable, "usable device") + ". `lockstep selftest` checks one in depth.");
    return usable == 0 ? Exit::check_failed : Exit::done;
}

}  // namespace

Command doctor_command() {
    return {
        "doctor",
        "Find out why an OpenCL device is missing or wrong, and how to fix it",
        with_common_options({{"--max-seconds", "T", "How long a driver may take before it counts as hung (default 20)"},
                             {"--root", "DIR", "Look for /etc, /sys, /dev and /usr under this folder"}}),
        {"--max-seconds 60"},
        run};
}

}  // namespace lockstep::cli
