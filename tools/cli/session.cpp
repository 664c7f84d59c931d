#include "cli/session.hpp"

#include "cli/interrupts.hpp"
#include "lockstep/error.hpp"
#include "runtime/open_device.hpp"
#include "runtime/user_folders.hpp"

#include <fmt/format.h>

namespace lockstep::cli {

Session::Session(const Arguments& arguments) : json_(arguments.has("--json")), bar_(!arguments.has("--quiet")) {
    const auto shape = arguments.choice<runtime::Shape>("--kernel-shape",
                                                        {{"cpu", runtime::Shape::cpu}, {"gpu", runtime::Shape::gpu}});
    const std::string spec = arguments.text("--device").value_or(runtime::environment("LOCKSTEP_DEVICE"));
    std::vector<std::string> doubts;
    if (!runtime::names_reference(spec))
        device_ = runtime::open_device(runtime::discover_devices(), spec, shape, doubts);
    for (const std::string& doubt : doubts) warn(doubt);
    if (!device_ && arguments.has("--verify"))
        warn("with --device reference, --verify compares the reference with itself");
    execution_ = {.device = device_.get(),
                  .verify = arguments.has("--verify"),
                  .progress = runtime::Progress([this](double done) {
                      bar_.show(done);
                      return !interrupted();
                  })};
}

runtime::Device& Session::device(std::string_view command) {
    if (!device_)
        throw InputError(
            fmt::format("{} needs an OpenCL device, and not the reference; choose one with --device", command));
    return *device_;
}

std::string Session::device_name() const {
    return device_ ? device_->info().name : "reference";
}

std::string Session::heading() const {
    const runtime::DeviceInfo& info = device_->info();
    return fmt::format("{} ({}, driver {}), {} kernel shape\n\n", info.name, info.platform, info.driver,
                       to_string(device_->shape()));
}

void Session::warn(const std::string& message) {
    bar_.clear();
    fmt::print(stderr, "warning: {}\n", message);
    warnings_.push_back(message);
}

void Session::print(Json json, const std::string& text, double compute_seconds) {
    bar_.clear();
    if (!json_) return fmt::print("{}", text);
    json["compute_seconds"] = compute_seconds;
    json["devices"] = Json::array({{{"name", device_name()}, {"share", 1.0}}});
    json["warnings"] = warnings_;
    json.emplace("files", Json::array());
    print_json(std::move(json));
}

Exit Session::finish(const runtime::Report& report, Outputs& outputs, Json json, std::string text) {
    if (interrupted()) throw Cancelled();
    for (const std::string& warning : report.warnings) warn(warning);
    const auto& verification = report.verification;
    const bool passed = !verification || verification->passed();
    const std::vector<std::string> files = passed ? outputs.commit() : std::vector<std::string>();

    text += fmt::format(" on {}\n", device_name());
    if (verification) json["verification"] = to_json(*verification);
    if (verification && passed)
        text += fmt::format("verified: equal to the serial reference in {}\n", verification->compared);
    json["files"] = files;
    if (!files.empty()) text += fmt::format("wrote {}\n", fmt::join(files, ", "));
    print(std::move(json), text, report.compute_seconds);
    if (passed) return Exit::done;
    fmt::print(stderr, "error: verification failed: {}. No file was written; run `lockstep selftest` on this device\n",
               verification->difference);
    return Exit::check_failed;
}

Json to_json(const runtime::Verification& verification) {
    Json json{{"passed", verification.passed()}, {"share", verification.share}, {"compared", verification.compared}};
    if (!verification.passed()) json["difference"] = verification.difference;
    return json;
}

}  // namespace lockstep::cli
