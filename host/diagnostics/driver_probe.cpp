#include "diagnostics/driver_probe.hpp"

#include "diagnostics/lesson.hpp"
#include "diagnostics/machine.hpp"
#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/arithmetic_check.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/device_error.hpp"
#include "runtime/open_device.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <random>

namespace lockstep::diagnostics {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbedDevice, name, vendor, platform, identities, gpu, tried, problem,
                                   arithmetic_faults)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, stage, load_error, is_missing, library_path, choice_error, platforms,
                                   problems, devices)

namespace {

/// Its random number keeps it out of every cache, so the driver needs its whole compiler and its linker.
bool runs_new_kernel(runtime::Device& device) {
    const std::uint32_t number = std::random_device()();
    const std::string source = fmt::format("kernel void store(global uint* to) {{ *to = {}U; }}", number);
    const auto stored = device.buffer<std::uint32_t>(1);
    device.kernel({"a new kernel", source}, "store")({{1}, {1}}, stored);
    return stored.map_for_reading()[0] == number;
}

std::string on_one_line(std::string_view text) {
    std::vector<std::string_view> lines;
    for (io::Lines line(text); line.next();)
        if (!io::trim(line.text()).empty()) lines.push_back(io::trim(line.text()));
    std::string joined = fmt::format("{}", fmt::join(lines, " / "));
    std::ranges::replace_if(
        joined, [](char c) { return c < ' ' || c > '~'; }, '?');
    return joined;
}

/// The child's side.
class Child {
public:
    explicit Child(const os::Send& send) : send_(send) {}

    bool load(const std::string& library) {
        const os::Library loaded(library, false);
        probe_.load_error = loaded.error;
        if (loaded.error.empty() && loaded.symbol("clGetExtensionFunctionAddress") == nullptr)
            probe_.load_error = library + " is not an OpenCL driver: it has no clGetExtensionFunctionAddress";
        probe_.library_path = loaded.path.string();
        probe_.is_missing = loaded.is_missing;
        if (probe_.load_error.empty() && !habits.loader_hides_drivers) count_platforms(loaded);
        return probe_.load_error.empty();
    }

    std::vector<runtime::DeviceInfo> list() {
        begin(Probe::Stage::listing);
        runtime::Inventory inventory = runtime::discover_devices();
        probe_.platforms = inventory.platforms;
        probe_.problems = inventory.problems;
        for (const runtime::DeviceInfo& info : inventory.devices)
            probe_.devices.push_back({info.name, info.vendor, info.platform, info.identities,
                                      info.type == runtime::DeviceType::gpu, false, info.unusable});
        return std::move(inventory.devices);
    }

    void run_kernel(const runtime::DeviceInfo& info) {
        begin(Probe::Stage::running);
        ProbedDevice& probed = probe_.devices[info.index];
        try {
            if (probed.problem.empty()) {
                runtime::Device device(info);
                if (!launch_lesson(device, {100}, std::nullopt).correct) probed.problem = "it adds two arrays wrongly";
                if (!runs_new_kernel(device)) probed.problem = "it stores a number wrongly";
                begin(Probe::Stage::running);
                probed.arithmetic_faults = runtime::check_arithmetic(device);
            }
        } catch (const runtime::DeviceError& error) {
            probed.problem = error.cause();
        } catch (const std::exception& error) {
            probed.problem = worded(message_of(error), as_option);
        }
        probed.tried = true;
    }

    void try_users_choice(std::span<const runtime::DeviceInfo> devices) {
        const std::string spec = os::environment("LOCKSTEP_DEVICE");
        if (runtime::names_reference(spec) || runtime::default_device(devices) == nullptr) return;
        try {
            runtime::choose_devices(devices, spec);
        } catch (const InputError& error) {
            probe_.choice_error = worded(message_of(error), as_option);
        } catch (const SystemError&) {
            probe_.choice_error = "that device cannot be used";
        }
    }

    void send() const { send_(nlohmann::json(probe_).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)); }

private:
    /// Asks the driver as a loader would (cl_khr_icd), which makes it start up and look for its hardware.
    void count_platforms(const os::Library& driver) {
        begin(Probe::Stage::listing);
        const auto find = reinterpret_cast<void* (*)(const char*)>(driver.symbol("clGetExtensionFunctionAddress"));
        const auto ask = reinterpret_cast<int (*)(unsigned, void*, unsigned*)>(find("clIcdGetPlatformIDsKHR"));
        if (unsigned count = 0; ask != nullptr && ask(0, nullptr, &count) == 0) probe_.platforms.resize(count);
    }

    void begin(Probe::Stage stage) {
        probe_.stage = stage;
        send();
    }

    const os::Send& send_;
    Probe probe_;
};

Probe in_child(std::vector<std::string> words, const os::Variables& changes, double max_seconds) {
    words.emplace(words.begin(), probe_word);
    const os::ChildResult result = os::run_child(std::move(words), changes, {.silence_seconds = max_seconds});
    if (result.last_message.empty() && result.end == Probe::End::crashed)
        throw system_failure("the program could not start itself again, to try the drivers: {}; run it by its own name",
                             on_one_line(result.last_output));
    Probe probe{.end = result.end, .crash = result.crash, .output = on_one_line(result.last_output)};
    if (!result.last_message.empty()) nlohmann::json::parse(result.last_message).get_to(probe);
    return probe;
}

}  // namespace

Probe probe_driver(const std::string& library, double max_seconds, const Omissions& omissions) {
    // Every loader takes a folder in OCL_ICD_VENDORS. Only some take a library.
    std::error_code ignored;
    const auto folder =
        std::filesystem::temp_directory_path(ignored) / fmt::format("lockstep-doctor-{:08x}", std::random_device()());
    const bool made = std::filesystem::create_directory(folder, ignored);
    const bool listed = made && (std::ofstream(folder / "only.icd") << library << std::endl);
    const std::string name = library.substr(0, 1 << 14);  // no path is longer, and an argument may not be
    os::Variables changes{{"OCL_ICD_VENDORS", listed ? (folder / "").string() : name}, {"OCL_ICD_FILENAMES", {}}};
    for (const std::string& variable : omissions.variables)  // without any PATH there would be no linker
        changes[variable] = variable == "PATH" ? std::optional(os::plain_search_path()) : std::nullopt;
    if (omissions.pocl_cache) changes["POCL_CACHE_DIR"] = (folder / "pocl").string();
    Probe probe = in_child({"driver", name}, changes, max_seconds);
    if (made) std::filesystem::remove_all(folder, ignored);
    return probe;
}

Probe probe_all_drivers(const std::vector<ProbedDevice>& known, double max_seconds) {
    std::vector<std::string> words{"all"};
    for (const ProbedDevice& device : known) words.push_back(device.name);
    return in_child(std::move(words), {}, max_seconds);
}

void probe_as_child(std::span<const std::string> words, const os::Send& send) {
    Child child(send);
    const std::span names = words.subspan(1);
    if (words[0] == "driver") {
        if (!names.empty() && child.load(names[0]) && habits.loader_hides_drivers)
            for (const runtime::DeviceInfo& info : child.list()) child.run_kernel(info);
    } else {
        const auto devices = child.list();
        child.try_users_choice(devices);
        for (const runtime::DeviceInfo& info : devices)
            if (std::ranges::count(names, info.name) == 0) child.run_kernel(info);
    }
    child.send();
}

}  // namespace lockstep::diagnostics
