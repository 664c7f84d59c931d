#include "explorer/redirect_file.hpp"

#include "io/error.hpp"
#include "io/output_file.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

#include <cctype>

namespace lockstep::explorer {

RedirectFile::RedirectFile(const std::string& address) {
    const std::filesystem::path folder = os::private_folder("lockstep-explore");
    if (folder.empty())
        throw system_failure("there is no folder among the temporary files that only you can read; set {} to one",
                             os::temporary_folder_variable());
    path_ = std::filesystem::absolute(folder) / fmt::format("open-{}.html", os::process_id());
    io::OutputFile file(path_);
    file.on_disk().set_permissions(std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    file.write(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={0}">
<title>Lockstep</title>
<p><a href="{0}">Open the explorer</a></p>
</html>
)",
                           address));
    file.commit();
}

RedirectFile::~RedirectFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
}

std::string RedirectFile::url() const {
    std::string url = path_.has_root_name() ? "file:///" : "file://";  // before a drive's letter
    for (const char letter : path_.generic_string()) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._:").find(letter) != std::string::npos;
        url += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return url;
}

}  // namespace lockstep::explorer
