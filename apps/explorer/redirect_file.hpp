#pragma once

#include <filesystem>
#include <string>

namespace lockstep::explorer {

/// A page on the disk that only this user can read, and that sends a browser on to an address. Every user can read a
/// browser's command line, so that names this file and not the token. Jupyter does the same.
class RedirectFile {
public:
    /// Throws Error if there is no private place for it.
    explicit RedirectFile(const std::string& address);
    ~RedirectFile();
    RedirectFile(const RedirectFile&) = delete;
    RedirectFile& operator=(const RedirectFile&) = delete;

    [[nodiscard]] std::string url() const;

private:
    std::filesystem::path path_;
};

}  // namespace lockstep::explorer
