#include "explorer/drawings.hpp"

#include "explorer/call.hpp"
#include "explorer/guard.hpp"
#include "io/input_file.hpp"
#include "life/editing.hpp"
#include "life/formats/write.hpp"

#include <algorithm>

namespace lockstep::explorer {
namespace {

constexpr std::string_view drawing_mark = "#C Lockstep drawing, version 1: ";
/// More than the lines before the comment, and the comment itself.
constexpr std::size_t drawing_head_bytes = 1 << 16;

std::optional<LifeDocument::Origin> origin_in(const std::filesystem::path& path) {
    std::string head(drawing_head_bytes, '\n');
    io::InputFile(path).read(head);
    const std::size_t mark = head.find(drawing_mark);
    if (mark == std::string::npos) return std::nullopt;
    const std::size_t start = mark + drawing_mark.size();
    const Json origin = Json::parse(head.substr(start, head.find('\n', start) - start), nullptr, false);
    if (!origin.is_array() || origin.size() != 2 || !origin[0].is_string() || !origin[1].is_string())
        return std::nullopt;
    return LifeDocument::Origin{origin[0], origin[1]};
}

}  // namespace

std::vector<Drawings::Entry> Drawings::list() const {
    std::vector<Entry> entries;
    std::error_code gone;
    for (const auto& file : std::filesystem::directory_iterator(folder_, gone)) {
        if (file.path().extension() != ".rle" && file.path().extension() != ".mc") continue;
        try {
            if (auto origin = origin_in(file))
                entries.push_back({file, std::move(*origin), file.last_write_time(gone)});
        } catch (const InputError&) {
            // Another tab has replaced it.
        }
    }
    std::ranges::sort(entries, std::greater(), &Entry::time);
    return entries;
}

std::filesystem::path Drawings::replace(const std::filesystem::path& earlier, const life::Pattern& pattern,
                                        const LifeDocument::Origin& origin) const {
    std::filesystem::path path;
    if (!folder_.empty() && pattern.box()) {
        const bool is_macrocell = !life::is_drawable(pattern);
        const std::string comment = std::string(drawing_mark) + Json::array({origin.id, origin.label}).dump();
        io::make_folder(folder_);
        path = folder_ / (random_token() + (is_macrocell ? ".mc" : ".rle"));
        io::OutputFile file(path);
        (is_macrocell ? life::write_macrocell : life::write_rle)(file, pattern, {&comment, 1});
        file.commit();
    }
    std::error_code gone;
    std::filesystem::remove(earlier, gone);
    return path;
}

}  // namespace lockstep::explorer
