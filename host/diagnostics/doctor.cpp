#include "diagnostics/doctor.hpp"

#include "diagnostics/machine.hpp"
#include "diagnostics/pocl_cache.hpp"
#include "diagnostics/registered_drivers.hpp"
#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/build_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace lockstep::diagnostics {
namespace {

using Severity = Finding::Severity;

bool fails_at_kernels(const Probe& probe) {
    const auto fails = [](const ProbedDevice& device) {
        return device.tried && (!device.problem.empty() || !device.arithmetic_faults.empty());
    };
    return probe.stage == Probe::Stage::running &&
           (probe.end == Probe::End::crashed || std::ranges::any_of(probe.devices, fails));
}

bool is_pocl(const Probe& probe) {
    return std::ranges::count(probe.platforms, "Portable Computing Language") != 0;
}

class Doctor {
public:
    explicit Doctor(const DoctorRequest& request) : request_(request) {}

    Diagnosis run() {
        for (const Driver& driver : registered_drivers(request_.root, loader_, findings_)) examine(driver);
        if (!listing_fails_ && request_.root == "/" && os::has_opencl_loader()) examine_together();
        examine_machine(request_.root, survey_, findings_);
        if (listing_fails_) usable_ = 0;
        if (usable_ == 0 && std::ranges::count(findings_, Severity::error, &Finding::severity) == 0)
            add(Severity::error, "no OpenCL device is usable", habits.install_a_driver);
        std::ranges::stable_sort(findings_, {}, &Finding::severity);
        return {findings_, usable_};
    }

private:
    void add(Severity severity, std::string message, std::string fix) {
        findings_.push_back({severity, std::move(message), std::move(fix)});
    }

    void examine(const Driver& driver) {
        survey_.libraries.push_back(driver.library);
        const Probe probe = probe_driver(driver.library, request_.max_seconds);
        const std::string who = fmt::format("the driver {} (from {})", driver.library, driver.listed_in);
        std::string remove = "reinstall or update that driver, or " + driver.removal;
        if (!probe.load_error.empty()) {
            return add(
                Severity::error,
                fmt::format("{} {}: {}", who, probe.is_missing ? "is missing" : "will not load", probe.load_error),
                remove);
        }
        if (const auto [first, fresh] = loaded_.try_emplace(probe.library_path, driver.listed_in);
            !fresh && !probe.library_path.empty()) {
            if (!habits.loader_hides_drivers) return;  // Windows' loader takes each library once
            return add(Severity::warning,
                       fmt::format("{} and {} name the same driver, so its devices may be listed twice", first->second,
                                   driver.listed_in),
                       "remove one of the two files");
        }
        if (is_pocl(probe)) examine_pocl_cache(findings_);
        if (fails_at_kernels(probe)) remove = find_cause(driver, probe).value_or(remove);
        if (probe.end != Probe::End::finished) {
            const bool listing = probe.stage != Probe::Stage::running;
            listing_fails_ = listing_fails_ || listing;
            add(Severity::error,
                fmt::format("{} {} {}{}", who, how_it_ended(probe),
                            listing ? "while devices are listed, and takes every OpenCL program with it"
                                    : "when it builds or runs a kernel",
                            probe.output.empty() ? "" : ". It says: " + probe.output),
                remove);
        } else if (probe.devices.empty() && probe.problems.empty() &&
                   (habits.loader_hides_drivers || probe.platforms.empty())) {
            explain_no_device(who, probe);
        }
        for (const std::string& problem : probe.problems)
            add(Severity::error, fmt::format("{} answers with an error: {}", who, problem), remove);
        for (const ProbedDevice& device : probe.devices) examine_device(device, driver, remove);
    }

    /// The fix, if the driver works without one of the user's variables or its cache.
    [[nodiscard]] std::optional<std::string> find_cause(const Driver& driver, const Probe& probe) const {
        const auto works_without = [&](const Omissions& omissions) {
            const Probe other = probe_driver(driver.library, request_.max_seconds, omissions);
            return other.end == Probe::End::finished && !other.devices.empty() && !fails_at_kernels(other);
        };
        if (is_pocl(probe) && works_without({.pocl_cache = true})) return delete_pocl_cache();
        std::vector<std::string> suspects = runtime::build_variables();
        // A driver that runs the system's linker finds it and its libraries through these.
        for (const char* const name : {"COMPILER_PATH", "LIBRARY_PATH", "TMPDIR", "PATH"})
            if (!os::environment(name).empty()) suspects.emplace_back(name);
        if (works_without({suspects})) {
            for (const std::string& name : suspects)
                if (works_without({{name}}))
                    return fmt::format("{} {}, without which the driver works", name == "PATH" ? "correct" : "unset",
                                       name);
            return fmt::format("correct or unset {}, without which the driver works", fmt::join(suspects, ", "));
        }
        if (probe.output.find("link") == std::string::npos) return std::nullopt;
        return "the driver runs the system's linker, so install or repair ld (binutils) and the C library's files for "
               "it";
    }

    [[nodiscard]] std::string how_it_ended(const Probe& probe) const {
        if (probe.end == Probe::End::hung) return fmt::format("hangs (no answer in {} s)", request_.max_seconds);
        return fmt::format("crashes ({})", probe.crash);
    }

    void explain_no_device(const std::string& who, const Probe& probe) {
        const auto is = [&](std::string_view name) {
            return io::lower_case(who).find(name) != std::string::npos ||
                   (!probe.platforms.empty() && io::lower_case(probe.platforms.front()) == name);
        };
        if (is("rusticl")) {
            return add(Severity::warning, who + " is Mesa's rusticl, which offers no device until one is enabled",
                       "set RUSTICL_ENABLE to radeonsi (AMD), iris (Intel) or llvmpipe (the CPU)");
        }
        add(Severity::warning, who + " loads, but finds no device",
            is("pocl") ? "unset POCL_DEVICES, and check that POCL_CACHE_DIR or ~/.cache can be written"
                       : "check that its hardware and kernel driver are present and may be opened; if they are not "
                         "meant to be, remove the driver");
    }

    void examine_device(const ProbedDevice& device, const Driver& driver, const std::string& remove) {
        seen_.push_back(device);
        for (const std::string& identity : device.identities) {
            // One driver gives the same PCI address to each tile of a card.
            const auto first = identities_.try_emplace(identity, driver.listed_in).first;
            if (device.gpu && first->second != driver.listed_in) {
                add(Severity::warning,
                    fmt::format("the GPU \"{}\" ({}) is listed twice, by {} and by {}", device.name, identity,
                                first->second, driver.listed_in),
                    "choose one by its index with --device, or remove one of the two drivers");
                break;
            }
        }
        if (device.platform == "Clover" && !device.problem.empty()) {
            return add(Severity::warning,
                       fmt::format("\"{}\" is offered by Mesa's Clover, which stops at OpenCL 1.1", device.name),
                       "use Mesa's rusticl (set RUSTICL_ENABLE) or the vendor's driver instead");
        }
        if (!device.problem.empty())
            return add(Severity::error, fmt::format("\"{}\" cannot run a kernel: {}", device.name, device.problem),
                       remove);
        if (!device.tried) return;
        add(Severity::info, fmt::format("\"{}\" on {} builds and runs a kernel", device.name, device.platform), "");
        for (const std::string& fault : device.arithmetic_faults)
            add(Severity::warning,
                fmt::format("the driver of \"{}\" {}, so such arithmetic is emulated, which is slow", device.name,
                            fault),
                remove);
        ++usable_;
        survey_.devices.push_back(device);
    }

    /// What the other commands see. Two drivers that work alone can break each other, as when they bring different
    /// versions of LLVM, and a loader may have rules of its own.
    void examine_together() {
        const Probe probe = probe_all_drivers(seen_, request_.max_seconds);
        const std::string loader = "the loader " + loader_.library.string();
        const char* const fix = habits.choose_one_driver;
        if (probe.end != Probe::End::finished) {
            listing_fails_ = true;
            return add(Severity::error, "each driver works alone, but loading them together " + how_it_ended(probe),
                       fix);
        }
        for (const ProbedDevice& alone : survey_.devices) {
            if (std::ranges::count(probe.devices, alone.name, &ProbedDevice::name) != 0) continue;
            add(Severity::error,
                fmt::format("\"{}\" works with its driver alone, but {} does not list it", alone.name, loader), fix);
            --usable_;
        }
        for (const ProbedDevice& device : probe.devices) {
            if (device.tried) examine_device(device, {.listed_in = loader}, "reinstall or update its driver");
        }
        if (!probe.choice_error.empty())
            add(Severity::error, "LOCKSTEP_DEVICE is set, and " + probe.choice_error, "change or unset it");
    }

    const DoctorRequest& request_;
    Loader loader_ = find_loader();
    std::vector<ProbedDevice> seen_;  ///< usable or not
    Findings findings_;
    DriverSurvey survey_;
    std::map<std::string, std::string> loaded_;      ///< who first listed each library
    std::map<std::string, std::string> identities_;  ///< who first listed each GPU
    std::size_t usable_ = 0;
    bool listing_fails_ = false;
};

}  // namespace

Diagnosis doctor(const DoctorRequest& request) {
    return Doctor(request).run();
}

}  // namespace lockstep::diagnostics
