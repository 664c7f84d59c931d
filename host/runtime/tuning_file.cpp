#include "runtime/tuning_file.hpp"

#include "io/error.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"

#include <nlohmann/json.hpp>
#include <zlib.h>

namespace lockstep::runtime {
namespace {

constexpr const char* format_name = "lockstep-tuning";
constexpr int format_version = 1;

}  // namespace

std::filesystem::path tuning_path(const std::filesystem::path& folder, const Device& device) {
    const DeviceInfo& info = device.info();
    std::string slug = io::lower_case(info.name.substr(0, 60));
    std::ranges::replace_if(
        slug, [](char c) { return !io::is_digit(c) && (c < 'a' || c > 'z'); }, '-');
    const std::string key = fmt::format("{}\n{}\n{}", info.platform, info.name, info.driver);
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(key.data()), key.size());
    return folder / "tuning" / fmt::format("{}-{:08x}-{}.json", slug, checksum, to_string(device.shape()));
}

Tuning load_tuning(const std::filesystem::path& path) {
    std::error_code ignored;
    if (std::filesystem::status(path, ignored).type() == std::filesystem::file_type::not_found) return {};
    return parse_tuning(io::read_file(path, std::size_t{1} << 20), path.string());
}

Tuning parse_tuning(std::string_view text, const std::string& name) {
    const auto damaged = [&] { return input_error("{} is damaged", name); };
    try {
        const auto json = nlohmann::json::parse(text);
        if (json.at("format") != format_name || !json.at("parameters").is_object()) throw damaged();
        if (json.at("version") != format_version) throw input_error("{} is from a later version of Lockstep", name);
        Tuning tuning;
        for (const auto& [key, value] : json.at("parameters").items()) {
            if (!value.is_number_unsigned() || value > std::numeric_limits<unsigned>::max()) throw damaged();
            tuning[key] = value;
        }
        return tuning;
    } catch (const nlohmann::json::exception&) {
        throw damaged();
    }
}

std::string tuning_text(const Device& device) {
    const nlohmann::ordered_json json{
        {"format", format_name},        {"version", format_version},      {"platform", device.info().platform},
        {"device", device.info().name}, {"driver", device.info().driver}, {"shape", to_string(device.shape())},
        {"parameters", device.tuning()}};
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace lockstep::runtime
