#include "io/npz.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <map>
#include <memory>
#include <new>

namespace lockstep::io {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

[[noreturn]] void fail_as_damaged(const std::string& path, std::string_view why) {
    throw input_error("{}: the archive cannot be read ({}); save it again with numpy.savez", path, why);
}

Archive open_archive(const std::string& path, std::string_view bytes) {
    zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    if (source == nullptr) throw std::bad_alloc();
    Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
    if (archive) return archive;
    zip_source_free(source);
    fail_as_damaged(path, "it is damaged or cut short");
}

zip_uint64_t find_array(const std::string& path, zip_t* archive, std::string_view name) {
    std::map<std::string_view, zip_uint64_t> arrays;
    for (zip_uint64_t i = 0; const char* const entry = zip_get_name(archive, i, 0); ++i)
        if (const std::string_view file = entry; file.ends_with(".npy")) arrays[file.substr(0, file.size() - 4)] = i;
    if (arrays.empty())
        throw input_error("{}: this zip archive holds no .npy file; if it is a spreadsheet, save it as CSV", path);
    if (name.empty() && arrays.size() == 1) return arrays.begin()->second;
    if (const auto found = arrays.find(name); found != arrays.end()) return found->second;
    constexpr std::size_t most = 30;
    std::vector<std::string> names;
    for (const auto& entry : arrays)
        if (names.size() <= most) names.push_back(names.size() < most ? printable(entry.first) : "...");
    throw input_error("{0}: {1}; choose one of {2}, as in {0}:{3}", path,
                      name.empty() ? "it holds several arrays" : "it has no array '" + printable(name) + "'",
                      fmt::join(names, ", "), names.front());
}

}  // namespace

std::string read_npz_array(const std::string& path, std::string_view archive, std::string_view name) {
    const Archive opened = open_archive(path, archive);
    const zip_uint64_t index = find_array(path, opened.get(), name);
    zip_stat_t facts;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(opened.get(), index, 0), zip_fclose);
    if (!file || zip_stat_index(opened.get(), index, 0, &facts) != 0) fail_as_damaged(path, zip_strerror(opened.get()));
    if (facts.size > max_npz_array_bytes)
        throw input_error("{}: the array is larger than the limit of {} GiB; unzip it, and give its .npy file", path,
                          max_npz_array_bytes >> 30);
    constexpr std::size_t chunk = 1 << 20;
    std::string bytes;
    for (zip_int64_t count = 1; count != 0;) {  // grows as the data bears out its size; the last read checks the CRC
        const std::size_t filled = bytes.size();
        if (filled > facts.size) fail_as_damaged(path, "an array is longer than it says");
        bytes.resize(filled + std::min<std::size_t>(chunk, facts.size - filled + 1));
        count = zip_fread(file.get(), &bytes[filled], bytes.size() - filled);
        if (count < 0) fail_as_damaged(path, zip_file_strerror(file.get()));
        bytes.resize(filled + static_cast<std::size_t>(count));
    }
    return bytes;
}

}  // namespace lockstep::io
