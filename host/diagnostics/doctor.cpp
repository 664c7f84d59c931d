#include "diagnostics/doctor.hpp"

#include "diagnostics/machine.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "runtime/user_folders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lockstep::diagnostics {
namespace {

namespace fs = std::filesystem;
using Severity = Finding::Severity;

constexpr const char* install_a_driver = "install your GPU's OpenCL driver or, to run on the CPU, pocl-opencl-icd";

struct Driver {
    std::string listed_in;  ///< an .icd file, or the variable that names the library
    std::string library;
};

class Doctor {
public:
    explicit Doctor(const DoctorRequest& request) : request_(request) {}

    Diagnosis run() {
        const std::vector<Driver> drivers = registered_drivers();
        for (const Driver& driver : drivers) examine(driver);
        if (drivers.size() > 1 && !listing_fails_ && request_.root == "/") examine_together();
        examine_machine(request_.root, survey_, findings_);
        if (listing_fails_) usable_ = 0;
        if (usable_ == 0 && std::ranges::count(findings_, Severity::error, &Finding::severity) == 0)
            add(Severity::error, "no OpenCL device is usable", install_a_driver);
        std::ranges::stable_sort(findings_, {}, &Finding::severity);
        return {findings_, usable_};
    }

private:
    void add(Severity severity, std::string message, std::string fix) {
        findings_.push_back({severity, std::move(message), std::move(fix)});
    }

    /// Follows the rules of the ocl-icd loader.
    std::vector<Driver> registered_drivers() {
        const std::string chosen = runtime::environment("OCL_ICD_VENDORS");
        const std::string moved = runtime::environment("OPENCL_VENDOR_PATH");
        if (!chosen.empty())
            add(Severity::info, fmt::format("OCL_ICD_VENDORS is {}, which hides all other drivers", chosen),
                "unset it to use the system's");
        if (!runtime::environment("OCL_ICD_FILENAMES").empty())
            add(Severity::warning, "OCL_ICD_FILENAMES is set, but the ocl-icd loader of most distributions ignores it",
                "name the library in OCL_ICD_VENDORS, or in an .icd file");

        std::error_code ignored;
        fs::path folder = moved.empty() ? request_.root / "etc/OpenCL/vendors" : fs::path(moved);
        std::vector<fs::path> files;
        if (chosen.empty() || fs::is_directory(chosen, ignored)) {
            if (!chosen.empty()) folder = chosen;
            files = entries_of(folder);
            std::erase_if(files, [](const fs::path& file) { return file.extension() != ".icd"; });
            if (files.empty())
                add(Severity::error, fmt::format("no driver is registered: {} has no .icd file", folder.string()),
                    install_a_driver);
        } else if (chosen.ends_with(".icd")) {
            const bool in_folder = chosen.find('/') == std::string::npos && fs::exists(folder / chosen, ignored);
            files = {in_folder ? folder / chosen : fs::path(chosen)};
        } else {
            return {{"OCL_ICD_VENDORS", chosen}};
        }
        std::vector<Driver> drivers;
        for (const fs::path& file : files) {
            if (auto library = library_named_by(file)) drivers.push_back({file.string(), std::move(*library)});
        }
        return drivers;
    }

    /// The loader takes the whole file, less one newline, as the name.
    std::optional<std::string> library_named_by(const fs::path& file) {
        std::string text;
        try {
            std::error_code ignored;
            if (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored))
                throw InputError(file.string() + " is not a plain file");
            text = io::read_file(file, std::size_t{1} << 20);
        } catch (const Error& error) {
            add(Severity::error, error.what(), "make it a readable file that names the driver's library, or remove it");
            return std::nullopt;
        }
        if (text.ends_with('\n')) text.pop_back();
        if (!text.empty() && text == io::trim(io::without_byte_order_mark(text)) &&
            text.find('\n') == std::string::npos)
            return text;
        add(Severity::error,
            fmt::format("{} holds '{}', which the loader cannot take as a library's name", file.string(),
                        io::printable(text)),
            "leave only the name in it, on one line, without spaces, a byte-order mark or a Windows line ending");
        return std::nullopt;
    }

    void examine(const Driver& driver) {
        survey_.libraries.push_back(driver.library);
        const Probe probe = probe_driver(driver.library, request_.max_seconds);
        const std::string who = fmt::format("the driver {} (from {})", driver.library, driver.listed_in);
        const std::string remove = fmt::format("reinstall or update that driver, or remove {}", driver.listed_in);
        if (!probe.load_error.empty()) {
            const bool missing =
                probe.load_error.starts_with(driver.library + ": cannot open shared object file: No such");
            return add(Severity::error,
                       fmt::format("{} {}: {}", who, missing ? "is missing" : "will not load", probe.load_error),
                       remove);
        }
        if (const auto [first, fresh] = loaded_.try_emplace(probe.library_path, driver.listed_in);
            !fresh && !probe.library_path.empty()) {
            return add(Severity::warning,
                       fmt::format("{} and {} name the same driver, so its devices may be listed twice", first->second,
                                   driver.listed_in),
                       "remove one of the two files");
        }
        if (probe.end != Probe::End::finished) {
            const bool listing = probe.stage != Probe::Stage::running;
            listing_fails_ = listing_fails_ || listing;
            add(Severity::error,
                fmt::format("{} {} {}", who, how_it_ended(probe),
                            listing ? "while devices are listed, and takes every OpenCL program with it"
                                    : "when it builds or runs a kernel"),
                remove);
        } else if (probe.devices.empty() && probe.problems.empty()) {
            explain_no_device(who, probe);
        }
        for (const std::string& problem : probe.problems)
            add(Severity::error, fmt::format("{} answers with an error: {}", who, problem), remove);
        for (const ProbedDevice& device : probe.devices) examine_device(device, driver, remove);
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
        for (const std::string& identity : device.identities) {
            if (const auto [first, fresh] = identities_.try_emplace(identity, driver.listed_in); device.gpu && !fresh) {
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
        ++usable_;
        survey_.devices.push_back(device);
    }

    /// Two drivers that work alone can break each other, as when they bring different versions of LLVM.
    void examine_together() {
        const Probe probe = probe_all_drivers(request_.max_seconds);
        const char* const fix = "choose one with OCL_ICD_VENDORS=/etc/OpenCL/vendors/NAME.icd, or remove the others";
        if (probe.end != Probe::End::finished) {
            listing_fails_ = true;
            return add(Severity::error, "each driver works alone, but loading them together " + how_it_ended(probe),
                       fix);
        }
        for (const ProbedDevice& alone : survey_.devices) {
            if (std::ranges::count(probe.devices, alone.name, &ProbedDevice::name) != 0) continue;
            add(Severity::error, fmt::format("\"{}\" disappears when all drivers are loaded together", alone.name),
                fix);
            --usable_;
        }
    }

    const DoctorRequest& request_;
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
