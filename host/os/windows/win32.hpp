#pragma once
// Windows' own interface, for the files of this folder. Everywhere else, text is UTF-8.

// clang-format off
#include <winsock2.h>
#include <windows.h>
// clang-format on

#include <memory>
#include <string>
#include <system_error>

namespace lockstep::os {

std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// The std::errc that stands for one of Windows' errors, where there is one.
std::error_code portable_error(DWORD code = GetLastError());
/// Windows' own words for an error.
std::string error_text(DWORD code = GetLastError());

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null for either of the values by which Windows' functions report a failure.
inline Handle owned(HANDLE handle) {
    return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

/// The text from a function `fill(buffer, size)` that gives its length, which is not below `size` if it did not fit.
std::wstring text_from(const auto& fill) {
    for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
        const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
        if (length < text.size()) return text.substr(0, length);
    }
}

/// The path of an open file; empty for a pipe or a console.
std::wstring path_of_handle(HANDLE file);

/// Signalled once for each Ctrl-C, and for each request to terminate.
HANDLE ctrl_c_semaphore();
HANDLE terminate_semaphore();

}  // namespace lockstep::os
