// As much of an OpenCL driver as doctor calls. The name that its file is copied to says how it behaves: crashing,
// hanging, empty (no platform), or anything else for one that starts.

#include <windows.h>

#include <array>
#include <cstring>

namespace {

HMODULE self = nullptr;

bool named(const char* word) {
    std::array<char, 1024> path{};
    GetModuleFileNameA(self, path.data(), static_cast<DWORD>(path.size()));
    return std::strstr(std::strrchr(path.data(), '\\'), word) != nullptr;
}

int platform_ids(unsigned /*room*/, void* /*ids*/, unsigned* count) {
    if (named("crashing")) RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
    if (named("hanging")) Sleep(INFINITE);
    *count = named("empty") ? 0 : 1;
    return 0;
}

}  // namespace

extern "C" BOOL WINAPI DllMain(HINSTANCE module, DWORD /*reason*/, void* /*reserved*/) {
    self = module;
    return TRUE;
}

extern "C" __declspec(dllexport) void* clGetExtensionFunctionAddress(const char* name) {
    return std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? reinterpret_cast<void*>(platform_ids) : nullptr;
}
