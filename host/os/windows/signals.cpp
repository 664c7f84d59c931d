#include "os/console.hpp"
#include "os/process.hpp"
#include "os/windows/win32.hpp"

#include <array>
#include <csignal>
#include <thread>

namespace lockstep::os {
namespace {

void (*crash_response)(bool) = nullptr;

BOOL WINAPI note_interrupt(DWORD event) {
    const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    ReleaseSemaphore(is_key ? ctrl_c_semaphore() : terminate_semaphore(), 1, nullptr);
    // When its window is closed, the process ends as soon as this returns, or else after five seconds.
    if (!is_key) Sleep(INFINITE);
    return TRUE;
}

LONG WINAPI note_crash(EXCEPTION_POINTERS* crash) {
    const DWORD code = crash->ExceptionRecord->ExceptionCode;
    crash_response(code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_IN_PAGE_ERROR);
    return EXCEPTION_EXECUTE_HANDLER;
}

}  // namespace

void on_interrupt(void (*respond)()) {
    const std::array semaphores{ctrl_c_semaphore(), terminate_semaphore()};
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    std::thread([respond, semaphores] {
        WaitForMultipleObjects(2, semaphores.data(), FALSE, INFINITE);
        respond();
    }).detach();
}

bool await_ctrl_c(std::chrono::milliseconds time) {
    return WaitForSingleObject(ctrl_c_semaphore(), static_cast<DWORD>(time.count())) == WAIT_OBJECT_0;
}

// The C library may write byte by byte, and a console then shows no letter that has several.
void print_error(std::string_view text) noexcept {
    DWORD done = 0;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text.data(), static_cast<DWORD>(text.size()), &done, nullptr);
}

// The process ends at once with the exception's code, where Windows would offer to report or debug it.
void crash_by_default() {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* /*crash*/) -> LONG { return EXCEPTION_EXECUTE_HANDLER; });
    std::signal(SIGABRT, [](int /*signal*/) { TerminateProcess(GetCurrentProcess(), 3); });
}

void on_crash(void (*respond)(bool)) {
    crash_response = respond;
    SetUnhandledExceptionFilter(note_crash);
    std::signal(SIGABRT, [](int /*signal*/) { crash_response(false); });
}

}  // namespace lockstep::os
