#include "diagnostics/driver_probe.hpp"

#include "diagnostics/lesson.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "runtime/stopwatch.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

namespace lockstep::diagnostics {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbedDevice, name, vendor, platform, identities, gpu, tried, problem)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, end, stage, load_error, library_path, platforms, problems, devices)

namespace {

/// The child's side: it sends all that it knows before each step that may be its last.
class Child {
public:
    explicit Child(int pipe) : pipe_(pipe) {}

    bool load(const std::string& library) {
        void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
        link_map* loaded = nullptr;
        if (handle == nullptr)
            probe_.load_error = dlerror();
        else if (dlsym(handle, "clGetExtensionFunctionAddress") == nullptr)
            probe_.load_error = library + " is not an OpenCL driver: it has no clGetExtensionFunctionAddress";
        else if (dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0)
            probe_.library_path = std::filesystem::weakly_canonical(loaded->l_name).string();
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
            }
        } catch (const std::exception& error) {
            probed.problem = error.what();
        }
        probed.tried = true;
    }

    void finish() {
        probe_.end = Probe::End::finished;
        begin(probe_.stage);
    }

private:
    void begin(Probe::Stage stage) {
        probe_.stage = stage;
        const std::string line = nlohmann::json(probe_).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
        dprintf(pipe_, "%s\n", line.c_str());
    }

    int pipe_;
    Probe probe_{.end = Probe::End::crashed};
};

[[noreturn]] void be_child(int pipe, const std::function<void(Child&)>& work) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    const int nowhere = open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    Child child(pipe);
    work(child);
    child.finish();
    _exit(0);
}

/// Returns false if the child fell silent for too long. A driver's own helper process may keep the pipe open.
bool read_until_ended(int pipe, pid_t child, double max_seconds, std::string& text) {
    std::array<char, 4096> block{};
    for (runtime::Stopwatch stopwatch; stopwatch.seconds() < max_seconds;) {
        pollfd wanted{pipe, POLLIN, 0};
        siginfo_t end{};
        waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT);
        if (poll(&wanted, 1, 20) <= 0) {
            if (end.si_pid != 0) return true;
            continue;
        }
        stopwatch = {};
        const ssize_t size = read(pipe, block.data(), block.size());
        if (size <= 0) return true;
        text.append(block.data(), size);
    }
    return false;
}

/// A process that is stuck inside a kernel driver survives even SIGKILL, so this does not wait for ever.
int reap(pid_t child) {
    int status = 0;
    for (int naps = 0; waitpid(child, &status, WNOHANG) == 0 && naps < 1000; ++naps) {
        if (naps == 100) kill(child, SIGKILL);
        usleep(1000);
    }
    return status;
}

Probe in_child(double max_seconds, const std::function<void(Child&)>& work) {
    std::array<int, 2> ends{};
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        throw SystemError("cannot start a process to try the drivers in: " + std::generic_category().message(errno));
    if (child == 0) be_child(ends[1], work);
    close(ends[1]);
    std::string text;
    const bool ended = read_until_ended(ends[0], child, max_seconds, text);
    close(ends[0]);
    const int status = reap(child);

    Probe probe{.end = Probe::End::crashed};
    for (io::Lines lines(text); lines.next();) {
        const auto json = nlohmann::json::parse(lines.text(), nullptr, false);
        if (json.is_object()) json.get_to(probe);
    }
    if (probe.end == Probe::End::finished) return probe;
    if (!ended) probe.end = Probe::End::hung;
    probe.crash =
        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : fmt::format("it exits with status {}", WEXITSTATUS(status));
    return probe;
}

}  // namespace

Probe probe_driver(const std::string& library, double max_seconds) {
    // Every loader takes a folder in OCL_ICD_VENDORS. Only some take a library.
    std::error_code ignored;
    std::string folder = (std::filesystem::temp_directory_path(ignored) / "lockstep-doctor-XXXXXX").string();
    const bool made = mkdtemp(folder.data()) != nullptr;
    const bool listed = made && (std::ofstream(folder + "/only.icd") << library << std::endl);
    Probe probe = in_child(max_seconds, [&](Child& child) {
        setenv("OCL_ICD_VENDORS", (listed ? folder + "/" : library).c_str(), 1);
        unsetenv("OCL_ICD_FILENAMES");
        if (!child.load(library)) return;
        for (const runtime::DeviceInfo& info : child.list()) child.run_kernel(info);
    });
    if (made) std::filesystem::remove_all(folder, ignored);
    return probe;
}

Probe probe_all_drivers(double max_seconds) {
    return in_child(max_seconds, [](Child& child) { child.list(); });
}

}  // namespace lockstep::diagnostics
