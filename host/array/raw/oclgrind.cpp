#include "array/raw/oclgrind.hpp"

#include "io/error.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace lockstep::array::raw {
namespace {

std::filesystem::path find_oclgrind() {
    const char separator = std::filesystem::path::preferred_separator == '/' ? ':' : ';';
    const std::string search_path = os::environment("PATH");
    for (const std::string_view folder : io::split(search_path, separator)) {
        for (const char* const program : {"oclgrind", "oclgrind.exe"}) {
            std::error_code absent;
            const auto prefix =
                std::filesystem::canonical(std::filesystem::path(folder) / program, absent).parent_path().parent_path();
            for (const char* const library : {"lib/oclgrind/liboclgrind-rt-icd.so", "lib/liboclgrind-rt-icd.so",
                                              "lib64/liboclgrind-rt-icd.so", "lib/oclgrind-rt-icd.dll"}) {
                if (std::error_code ignored; !absent && std::filesystem::exists(prefix / library, ignored))
                    return prefix / library;
            }
        }
    }
    throw system_failure("[:check:] needs Oclgrind, which is not on the PATH; install it with `sudo apt-get install "
                         "oclgrind`, or from https://github.com/jrprice/Oclgrind");
}

/// What lies between `start` and the next `end`, or the text's own end.
std::string_view between(std::string_view text, std::string_view start, std::string_view end) {
    const std::size_t at = text.find(start);
    if (at == std::string_view::npos) return {};
    text.remove_prefix(at + start.size());
    return text.substr(0, text.find(end));
}

/// One message of the log: a headline, and indented lines on one or two work-items.
struct LogEntry {
    struct Party {
        std::string item, file;
        std::size_t line = 0;
        bool stores = false;
    };

    std::string_view headline, group, attendance;
    std::vector<Party> parties;

    void add(std::string_view line) {
        if (line.starts_with("Work-group:")) group = between(line, "(", ")");
        if (line.starts_with("Only ")) attendance = between(line, "Only ", " work-items");
        if (line.find("Global(") != std::string_view::npos && line.find("ntity:") != std::string_view::npos) {
            std::string_view item = between(line, "Global(", ")");
            while (item.ends_with(",0")) item.remove_suffix(2);
            parties.push_back(
                {item.find(',') == std::string_view::npos ? std::string(item) : fmt::format("({})", item)});
        } else if (line.starts_with("At line ")) {
            if (parties.empty() || parties.back().line != 0) parties.emplace_back();
            parties.back().line = io::to_integer<std::size_t>(between(line, "At line ", " ")).value_or(0);
            const std::string_view file = between(line, ") of ", "\n");
            parties.back().file = file.substr(0, file.rfind(':'));
        } else if (!parties.empty() && parties.back().line == 0) {  // the instruction
            parties.back().stores =
                parties.back().stores || line.starts_with("store ") || line.find("vstore") != std::string_view::npos;
        }
    }
};

class LogReader {
public:
    LogReader(const Source& source, std::span<const SimulatedArray> arrays) : source_(source), arrays_(arrays) {}

    void take(LogEntry entry) {
        if (entry.headline.find("FATAL ERROR") != std::string_view::npos) log_.failure = entry.headline;
        if (entry.headline.find("suppressing") != std::string_view::npos) log_.is_cut_short = true;
        if (entry.headline.empty() || !log_.failure.empty() || log_.is_cut_short) return;
        if (entry.parties.empty()) entry.parties.emplace_back();
        for (LogEntry::Party& party : entry.parties)
            if (!source_.has_file(party.file)) party.file = full_name(party.file);
        // A race is the same one whichever of its lines came first.
        std::ranges::stable_sort(entry.parties, {}, [](const LogEntry::Party& party) { return !party.stores; });
        const LogEntry::Party &first = entry.parties.front(), &last = entry.parties.back();
        auto [kind, message] = meaning(entry);
        const std::string key =
            fmt::format("{} {} {} {} {}", kind, std::min(first.file, last.file), std::min(first.line, last.line),
                        std::max(first.line, last.line), kind == "bounds" && first.stores);
        if (seen_.insert(key).second)
            log_.findings.push_back({kind, message, first.file, std::max<std::size_t>(first.line, 1)});
    }

    /// What a read out of bounds gives is unset, which would be the same mistake again.
    OclgrindLog finish() {
        if (has_read_outside_)
            std::erase_if(log_.findings, [](const Finding& finding) { return finding.kind == "unset"; });
        return log_;
    }

private:
    /// The compiler's debug information has a path without what it shares with the working folder.
    [[nodiscard]] std::string full_name(const std::string& file) const {
        std::error_code ignored;
        for (auto folder = std::filesystem::current_path(ignored); folder.has_relative_path();
             folder = folder.parent_path())
            if (std::string name = (folder / file).generic_string(); source_.has_file(name)) return name;
        return source_.has_file("./" + file) ? "./" + file : source_.name();
    }

    /// "c[10]", or "local memory". An address has its buffer's number in its highest 16 bits.
    [[nodiscard]] std::string place_in(std::string_view headline, bool with_size) const {
        const std::string_view digits = between(headline, "address 0x", " ");
        std::uint64_t address = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
        for (const std::string_view space : {"local memory", "private memory"})
            if (headline.find(space) != std::string_view::npos) return std::string(space);
        for (const SimulatedArray& array : arrays_) {
            const auto offset = static_cast<std::int64_t>(address - array.address),
                       size = static_cast<std::int64_t>(array.element_bytes);
            if (offset < -(std::int64_t{1} << 47) || offset >= std::int64_t{1} << 47) continue;
            const std::string element =
                fmt::format("{}[{}]", array.name, (offset < 0 ? offset - size + 1 : offset) / size);
            return with_size ? fmt::format("{}, and {} has {}", element, array.name,
                                           io::counted(array.bytes / array.element_bytes, "element"))
                             : element;
        }
        return "global memory";
    }

    std::pair<std::string, std::string> meaning(const LogEntry& entry) {
        const std::string_view headline = entry.headline;
        const LogEntry::Party &first = entry.parties.front(), &last = entry.parties.back();
        const auto who = [](const LogEntry::Party& party) {
            return party.item.empty() ? "a group" : "work-item " + party.item;
        };
        if (headline.find("data race") != std::string_view::npos)
            return {"race",
                    fmt::format("a data race on {}: {} writes it, and {} {} it at {}, with no barrier between them",
                                place_in(headline, false), who(first), who(last),
                                headline.starts_with("Write-write") ? "writes" : "reads",
                                last.file == first.file ? fmt::format("line {}", last.line)
                                                        : fmt::format("{}:{}", last.file, last.line))};
        const bool is_invalid = headline.starts_with("Invalid read") || headline.starts_with("Invalid write");
        if (is_invalid || headline.starts_with("Index (")) {
            const bool writes = is_invalid ? headline.starts_with("Invalid write") : first.stores;
            has_read_outside_ = has_read_outside_ || !writes;
            const std::string place = is_invalid
                                          ? place_in(headline, true)
                                          : fmt::format("index {} of an array of {}", between(headline, "Index (", ")"),
                                                        between(headline, "size (", ")"));
            return {"bounds", fmt::format("a {} out of bounds: {} {} {}{}", writes ? "store" : "read", who(first),
                                          writes ? "writes" : "reads",
                                          place.ends_with(" memory") ? "outside its array in " : "", place)};
        }
        if (headline.starts_with("Uninitialized value"))
            return {"unset", fmt::format("an unset (uninitialized) value: {} stores it into {}", who(first),
                                         place_in(headline, false))};
        if (headline.find("ninitialized") != std::string_view::npos)
            return {"unset",
                    fmt::format("an unset (uninitialized) value: {} {} it", who(first),
                                headline.starts_with("Controlflow") ? "branches on" : "computes an index from")};
        if (headline.starts_with("Work-group divergence detected (barrier)"))
            return {"barrier", entry.attendance.empty()
                                   ? "a divergent barrier: the work-items of a group wait at different barriers"
                                   : fmt::format("a divergent barrier: only {} work-items of group ({}) reach it",
                                                 entry.attendance, entry.group)};
        return {"other", fmt::format("Oclgrind says: {}", headline)};
    }

    const Source& source_;
    std::span<const SimulatedArray> arrays_;
    OclgrindLog log_;
    std::set<std::string> seen_;
    bool has_read_outside_ = false;
};

}  // namespace

os::Variables oclgrind_environment(const std::filesystem::path& folder, const std::filesystem::path& log,
                                   bool finds_unset_values) {
    const std::string library = find_oclgrind().string();
    io::make_folder(folder);
    io::OutputFile listing(folder / "oclgrind.icd");
    listing.write(library + '\n');
    listing.commit();
    // The limits are wide, since the real device has the last word on those. Optimising would lose the lines.
    return {{"OCL_ICD_VENDORS", (folder / "").string()},
            {"OCL_ICD_FILENAMES", library},
            {"OPENCL_LAYERS", std::nullopt},
            {"OCLGRIND_LOG", log.string()},
            {"OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable"},
            {"OCLGRIND_DATA_RACES", "1"},
            {"OCLGRIND_UNINITIALIZED", finds_unset_values ? "1" : "0"},
            {"OCLGRIND_NUM_THREADS", "1"},
            {"OCLGRIND_MAX_ERRORS", "20000"},
            {"OCLGRIND_MAX_WGSIZE", "8192"},
            {"OCLGRIND_LOCAL_MEM_SIZE", "16777216"},
            {"OCLGRIND_CONSTANT_MEM_SIZE", "16777216"},
            {"OCLGRIND_GLOBAL_MEM_SIZE", "1073741824"}};
}

OclgrindLog read_oclgrind_log(std::string_view log, const Source& source, std::span<const SimulatedArray> arrays) {
    LogReader reader(source, arrays);
    LogEntry entry;
    for (io::Lines lines(log); lines.next();) {
        if (lines.text().empty()) continue;
        if (io::is_space(lines.text()[0]))
            entry.add(io::trim(lines.text()));
        else
            reader.take(std::exchange(entry, {lines.text()}));
    }
    reader.take(entry);
    return reader.finish();
}

}  // namespace lockstep::array::raw
