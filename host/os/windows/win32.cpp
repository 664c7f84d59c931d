#include "os/windows/win32.hpp"

#include <array>

namespace lockstep::os {

std::wstring to_utf16(std::string_view text) {
    std::wstring wide(text.size(), L'\0');
    const int size = static_cast<int>(text.size());
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
    return wide;
}

std::string to_utf8(std::wstring_view text) {
    std::string narrow(3 * text.size(), '\0');
    const int size = static_cast<int>(text.size());
    narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), 3 * size, nullptr, nullptr));
    return narrow;
}

std::error_code portable_error(DWORD code) {
    using enum std::errc;
    switch (code) {
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return make_error_code(device_or_resource_busy);
    case ERROR_INVALID_NAME:
    case ERROR_PATH_NOT_FOUND: return make_error_code(no_such_file_or_directory);
    case ERROR_WRITE_PROTECT: return make_error_code(read_only_file_system);
    case WSAEADDRINUSE: return make_error_code(address_in_use);
    case WSAEACCES: return make_error_code(permission_denied);
    default:
        const std::error_condition known = std::system_category().default_error_condition(static_cast<int>(code));
        return {known.value(), known.category()};
    }
}

std::string error_text(DWORD code) {
    std::array<wchar_t, 512> text{};
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
                   code, 0, text.data(), static_cast<DWORD>(text.size()), nullptr);
    std::string words = to_utf8(text.data());
    words.erase(words.find_last_not_of(". \r\n") + 1);
    return words + " (error " + std::to_string(code) + ")";
}

std::wstring path_of_handle(HANDLE file) {
    if (GetFileType(file) != FILE_TYPE_DISK) return {};
    const std::wstring path =
        text_from([&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file, text, size, 0); });
    if (path.starts_with(LR"(\\?\UNC\)")) return L"\\" + path.substr(7);
    return path.starts_with(LR"(\\?\)") ? path.substr(4) : path;
}

HANDLE ctrl_c_semaphore() {
    static const HANDLE semaphore = CreateSemaphoreW(nullptr, 0, MAXLONG, nullptr);
    return semaphore;
}

HANDLE terminate_semaphore() {
    static const HANDLE semaphore = CreateSemaphoreW(nullptr, 0, MAXLONG, nullptr);
    return semaphore;
}

}  // namespace lockstep::os
