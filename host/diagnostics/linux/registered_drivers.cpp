// The rules are those of ocl-icd, the loader of most distributions.

#include "diagnostics/registered_drivers.hpp"

#include "diagnostics/linux/folders.hpp"
#include "io/error.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "os/process.hpp"

namespace lockstep::diagnostics {
namespace {

namespace fs = std::filesystem;
using Severity = Finding::Severity;

/// Nothing if the folder cannot be read.
std::optional<std::vector<fs::path>> icd_files_in(const fs::path& folder, Findings& findings) {
    auto files = entries_of(folder, Severity::error, findings);
    if (files) std::erase_if(*files, [](const fs::path& file) { return file.extension() != ".icd"; });
    return files;
}

class Registry {
public:
    Registry(const fs::path& root, const Loader& loader, Findings& findings)
        : loader_(loader), findings_(findings), system_folder_(root / "etc/OpenCL/vendors"),
          folder_(!moved_.empty() ? fs::path(moved_)
                  : root == "/"   ? loader.vendors_folder
                                  : system_folder_) {}

    std::vector<Driver> drivers() {
        note_variables();
        std::error_code ignored;
        const fs::file_type kind = fs::status(chosen_, ignored).type();  // `none` if that cannot be read
        if (chosen_.empty()) return drivers_in(folder_);
        if (kind == fs::file_type::directory || kind == fs::file_type::none) return drivers_in(chosen_);
        if (kind == fs::file_type::not_found && chosen_.find(':') != std::string::npos) {
            add(Severity::error,
                fmt::format("OCL_ICD_VENDORS holds the list {}, and the loader takes only one name", chosen_),
                "name one folder, one .icd file or one library; for several drivers, put their .icd files in one "
                "folder");
            return {};
        }
        if (!chosen_.ends_with(".icd")) return {{"OCL_ICD_VENDORS", chosen_, "unset OCL_ICD_VENDORS"}};
        const bool in_folder = chosen_.find('/') == std::string::npos && fs::exists(folder_ / chosen_, ignored);
        return drivers_named_by({in_folder ? folder_ / chosen_ : fs::path(chosen_)});
    }

private:
    void add(Severity severity, std::string message, std::string fix) {
        findings_.push_back({severity, std::move(message), std::move(fix)});
    }

    void note_variables() {
        if (!chosen_.empty())
            add(Severity::info, fmt::format("OCL_ICD_VENDORS is {}, which hides all other drivers", chosen_),
                "unset it to use the system's");
        if (!moved_.empty())
            add(Severity::info,
                fmt::format("OPENCL_VENDOR_PATH is {}, which takes the place of /etc/OpenCL/vendors", moved_),
                "unset it to use the system's drivers");
        if (!os::environment("OCL_ICD_FILENAMES").empty())
            add(Severity::warning, "OCL_ICD_FILENAMES is set, but the ocl-icd loader of most distributions ignores it",
                "name the library in OCL_ICD_VENDORS, or in an .icd file");
    }

    std::vector<Driver> drivers_in(const fs::path& folder) {
        const auto files = icd_files_in(folder, findings_);
        if (!files) return {};
        Findings ignored;
        const bool hides_systems = folder != system_folder_ &&
                                   !icd_files_in(system_folder_, ignored).value_or(std::vector<fs::path>()).empty();
        const std::string variable = !chosen_.empty() ? "OCL_ICD_VENDORS" : !moved_.empty() ? "OPENCL_VENDOR_PATH" : "";
        if (variable.empty() && hides_systems) {
            add(files->empty() ? Severity::error : Severity::warning,
                fmt::format("the loader in use, {}, looks for drivers in {}, and not in {}", loader_.library.string(),
                            folder.string(), system_folder_.string()),
                fmt::format("set OCL_ICD_VENDORS={}, or take {} out of LD_LIBRARY_PATH", system_folder_.string(),
                            loader_.library.parent_path().string()));
        } else if (files->empty()) {
            std::error_code absent;
            add(Severity::error,
                fmt::format("no driver is registered: {} {}", folder.string(),
                            fs::exists(folder, absent) ? "has no .icd file" : "does not exist"),
                hides_systems ? "unset " + variable : habits.install_a_driver);
        }
        return drivers_named_by(*files);
    }

    std::vector<Driver> drivers_named_by(const std::vector<fs::path>& files) {
        std::vector<Driver> drivers;
        for (const fs::path& file : files) {
            if (auto library = library_named_by(file))
                drivers.push_back({file.string(), std::move(*library), "remove " + file.string()});
        }
        return drivers;
    }

    /// The loader takes the whole file, less one newline, as the name.
    std::optional<std::string> library_named_by(const fs::path& file) {
        std::string text;
        try {
            std::error_code ignored;
            if (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored))
                throw input_error("{} is not a plain file", file.string());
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

    const Loader& loader_;
    Findings& findings_;
    std::string chosen_ = os::environment("OCL_ICD_VENDORS"), moved_ = os::environment("OPENCL_VENDOR_PATH");
    fs::path system_folder_, folder_;
};

}  // namespace

std::vector<Driver> registered_drivers(const fs::path& root, const Loader& loader, Findings& findings) {
    return Registry(root, loader, findings).drivers();
}

}  // namespace lockstep::diagnostics
