#include "os/process.hpp"

#include "lockstep/error.hpp"
#include "os/windows/win32.hpp"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace lockstep::os {
namespace {

std::filesystem::path file_of_module(HMODULE module) {
    return text_from([&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

/// The console's code page outlives a program, so the shell gets its own back.
UINT shells_code_page = 0;

void restore_code_page() {
    if (shells_code_page != 0) SetConsoleOutputCP(shells_code_page);
}

void use_utf8_console() {
    shells_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit(restore_code_page);
}

/// cmd passes them on, but not before it has taken any ^ out of the formula between them.
void refuse_single_quotes(const std::vector<std::string>& words) {
    const auto opening = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('\''); });
    std::error_code absent;
    if (std::any_of(opening, words.end(), [](const std::string& word) { return word.ends_with('\''); }) &&
        !std::filesystem::exists(*opening, absent))
        throw InputError("cmd does not understand single quotes; put \"double quotes\" in their place");
}

/// A driver's threads cannot be stopped, so FreeLibrary must not unload the code that they call.
[[maybe_unused]] const bool is_pinned = [] {
    HMODULE self = nullptr;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                              reinterpret_cast<const wchar_t*>(&file_of_module), &self) != 0;
}();

}  // namespace

std::int64_t process_id() {
    return GetCurrentProcessId();
}

std::filesystem::path program_path() {
    return file_of_module(nullptr);
}

bool errors_go_to_a_terminal() {
    const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(errors, &mode) != 0 && SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// The arguments of `main` are in the user's code page, which lacks most letters.
std::vector<std::string> start_program(int count, char** /*words*/) {
    for (std::FILE* const stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
    std::setvbuf(stderr, nullptr, _IONBF, 0);  // which the C library does only for a console
    use_utf8_console();
    const std::unique_ptr<wchar_t*, decltype(&LocalFree)> wide(CommandLineToArgvW(GetCommandLineW(), &count),
                                                               LocalFree);
    std::vector<std::string> words;
    for (int i = 1; wide && i < count; ++i) words.push_back(to_utf8(wide.get()[i]));
    refuse_single_quotes(words);
    return words;
}

bool started_by_double_click() {
    std::array<DWORD, 2> sharers{};
    DWORD mode = 0;
    return GetConsoleProcessList(sharers.data(), 2) == 1 && GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0;
}

// Even _exit lets each library clean up.
void exit_at_once(int status) {
    restore_code_page();
    TerminateProcess(GetCurrentProcess(), status);
    std::abort();
}

void nap(std::chrono::duration<double> time) {
    constexpr DWORD high_resolution = 2;  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, since Windows 10 of 2018
    const Handle timer = owned(CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS));
    LARGE_INTEGER from_now{};
    from_now.QuadPart = -1 - static_cast<LONGLONG>(time.count() * 1e7);
    if (timer && SetWaitableTimer(timer.get(), &from_now, 0, nullptr, nullptr, FALSE) != 0)
        WaitForSingleObject(timer.get(), INFINITE);
    else
        Sleep(static_cast<DWORD>(time.count() * 1e3));
}

std::optional<std::string> find_environment(const char* name) {
    const std::wstring wide = to_utf16(name);
    if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
    return to_utf8(
        text_from([&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(wide.c_str(), text, size); }));
}

std::vector<std::string> environment_names() {
    std::vector<std::string> names;
    wchar_t* const block = GetEnvironmentStringsW();
    for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1)
        if (entry.front() != L'=')
            names.push_back(to_utf8(entry.substr(0, entry.find(L'='))));  // =C: is a drive's folder
    FreeEnvironmentStringsW(block);
    return names;
}

void set_environment(const char* name, const std::string& value) {
    _wputenv_s(to_utf16(name).c_str(), to_utf16(value).c_str());
}

const char* temporary_folder_variable() {
    return "TMP";
}

std::string plain_search_path() {
    return to_utf8(text_from(GetSystemDirectoryW));
}

// The current folder and PATH are not searched, so that a library in a folder of downloads is never loaded.
Library::Library(const std::filesystem::path& name, bool /*global*/) {
    const DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (name.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    const HMODULE module = LoadLibraryExW(name.lexically_normal().c_str(), nullptr, places);
    const DWORD cause = GetLastError();
    handle = module;
    if (module != nullptr) {
        path = file_of_module(module);
        return;
    }
    // The error is the same if it lacks a library that it needs.
    std::error_code absent;
    is_missing = cause == ERROR_MOD_NOT_FOUND && !std::filesystem::exists(plain_search_path() / name, absent);
    error = name.string() + ": " + error_text(cause);
}

void* Library::symbol(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name));
}

// The program is linked to load it at the first call.
bool has_opencl_loader() {
    static const bool has_it = Library("OpenCL.dll", false).handle != nullptr;
    return has_it;
}

void make_listener_exclusive(std::intptr_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&yes), sizeof yes);
    SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
}

std::error_code last_socket_error() {
    return portable_error(WSAGetLastError());
}

void interrupt_self() {
    ReleaseSemaphore(terminate_semaphore(), 1, nullptr);
}

bool open_in_browser(std::string address) {
    if (find_environment("SSH_CONNECTION")) return false;
    const std::wstring wide = to_utf16(address);
    // The address may name an .html file, whose own program is often an editor. So the browser is asked first.
    SHELLEXECUTEINFOW request{sizeof request, SEE_MASK_CLASSNAME | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI};
    request.lpVerb = L"open";
    request.lpFile = wide.c_str();
    request.lpClass = L"http";
    request.nShow = SW_SHOWNORMAL;
    if (ShellExecuteExW(&request) != 0) return true;
    request.fMask &= ~SEE_MASK_CLASSNAME;
    return ShellExecuteExW(&request) != 0;
}

}  // namespace lockstep::os
