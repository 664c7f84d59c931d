#include "os/windows/registry.hpp"

#include "os/windows/win32.hpp"

#include <setupapi.h>

#include <array>
#include <cstring>

namespace lockstep::os {
namespace {

RegistryKey read_and_close(HKEY key) {
    RegistryKey values;
    DWORD count = 0, longest_name = 0, most_bytes = 0;
    RegQueryInfoKeyW(key, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &count, &longest_name, &most_bytes,
                     nullptr, nullptr);
    for (DWORD i = 0; i < count; ++i) {
        std::wstring name(longest_name + 1, L'\0'), data(most_bytes / 2 + 3, L'\0');  // ends with an empty text
        DWORD length = longest_name + 1, bytes = most_bytes, type = REG_NONE;
        if (RegEnumValueW(key, i, name.data(), &length, nullptr, &type, reinterpret_cast<BYTE*>(data.data()), &bytes) !=
            0)
            continue;
        RegistryValue& value = values[to_utf8(name.c_str())];
        if (type == REG_DWORD) std::memcpy(&value.number.emplace(), data.data(), sizeof(DWORD));
        if (type != REG_SZ && type != REG_EXPAND_SZ && type != REG_MULTI_SZ) continue;
        for (std::wstring_view text = data.c_str(); !text.empty(); text = text.data() + text.size() + 1)
            value.texts.push_back(to_utf8(text));
    }
    RegCloseKey(key);
    return values;
}

}  // namespace

RegistryKey read_registry(const std::string& key) {
    HKEY opened = nullptr;
    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, to_utf16(key).c_str(), 0, KEY_READ, &opened) != ERROR_SUCCESS) return {};
    return read_and_close(opened);
}

std::vector<InstalledDevice> installed_devices(DeviceClass kind) {
    constexpr GUID display{0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}},
        component{0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}};
    const HDEVINFO set =
        SetupDiGetClassDevsW(kind == DeviceClass::display ? &display : &component, nullptr, nullptr, DIGCF_PRESENT);
    if (set == INVALID_HANDLE_VALUE) return {};
    std::vector<InstalledDevice> devices;
    SP_DEVINFO_DATA device{sizeof device};
    for (DWORD i = 0; SetupDiEnumDeviceInfo(set, i, &device) != 0; ++i) {
        std::array<wchar_t, 256> id{};
        SetupDiGetDeviceInstanceIdW(set, &device, id.data(), static_cast<DWORD>(id.size()), nullptr);
        const HKEY key = SetupDiOpenDevRegKey(set, &device, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_READ);
        devices.push_back({to_utf8(id.data()), key != INVALID_HANDLE_VALUE ? read_and_close(key) : RegistryKey()});
    }
    SetupDiDestroyDeviceInfoList(set);
    return devices;
}

}  // namespace lockstep::os
