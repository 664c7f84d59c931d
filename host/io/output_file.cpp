#include "io/output_file.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <mutex>
#include <random>
#include <set>
#include <utility>

namespace lockstep::io {
namespace {

namespace fs = std::filesystem;

struct HiddenFiles {
    std::mutex mutex;
    std::set<fs::path> paths;
};

/// Never destroyed, because a signal may arrive while the program exits.
HiddenFiles& hidden_files() {
    static auto* const files = new HiddenFiles;
    return *files;
}

/// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path) {
    fs::path target = path;
    std::error_code ignored;
    for (int depth = 0; fs::is_symlink(target, ignored); ++depth) {
        if (depth == 40) check_writing(path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
        target = target.parent_path() / fs::read_symlink(target, ignored);
    }
    return target;
}

}  // namespace

void check_writing(const fs::path& path, std::error_code failure) {
    if (!failure) return;
    const auto is_any = [&](auto... causes) { return ((failure == causes) || ...); };
    using enum std::errc;
    const std::string message = fmt::format("cannot write {}: {}", path.string(), failure.message());
    if (is_any(no_such_file_or_directory, not_a_directory))
        throw input_error("{}; create its folder, or choose another place", message);
    if (is_any(permission_denied, operation_not_permitted, read_only_file_system, is_a_directory,
               too_many_symbolic_link_levels, filename_too_long))
        throw input_error("{}; choose another place", message);
    if (is_any(device_or_resource_busy))
        throw input_error("cannot write {}: another program has it open; close that, or choose another name",
                          path.string());
    if (os::is_disk_full(failure)) throw system_failure("{}; free some space, or choose another place", message);
    throw system_failure("{}", message);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    using Mode = os::File::Mode;
    std::error_code failure;
    const fs::file_status existing = fs::status(path_, failure);
    if (failure != std::errc::no_such_file_or_directory) check_writing(path_, failure);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        check_writing(path_, file_.open(path_, Mode::overwrite));
        return;
    }
    if (fs::exists(existing)) check_writing(path_, os::access_error(path_, os::Access::write));
    target_ = follow_links(path_);
    if (file_.open(target_.parent_path(), Mode::nameless))
        take_hidden_name([&](const fs::path& name) { return file_.open(name, Mode::create); });
    if (fs::exists(existing)) file_.set_permissions(existing.permissions());
}

void OutputFile::take_hidden_name(const std::function<std::error_code(const fs::path&)>& create) {
    std::random_device random;
    const fs::path hidden = target_.parent_path() / fmt::format(".lockstep-{:08x}{:08x}.tmp", random(), random());
    const std::scoped_lock lock(hidden_files().mutex);
    check_writing(path_, create(hidden));
    hidden_ = hidden;
    hidden_files().paths.insert(hidden);
}

OutputFile::~OutputFile() {
    file_ = {};  // Windows removes no file that is open
    if (hidden_.empty()) return;
    const std::scoped_lock lock(hidden_files().mutex);
    std::error_code ignored;
    fs::remove(hidden_, ignored);
    hidden_files().paths.erase(hidden_);
}

void OutputFile::require_space(std::uint64_t bytes) const {
    if (target_.empty()) return;
    std::error_code unknown;
    const fs::space_info disk = fs::space(target_.parent_path() / ".", unknown);
    if (unknown || disk.capacity == 0 || bytes <= disk.available) return;
    const auto [needed, available] = distinct_sizes(bytes, disk.available);
    throw system_failure("{} will take {}, and its disk has {} free; free some space, or choose another place",
                         path_.string(), needed, available);
}

const os::File& OutputFile::on_disk() const {
    if (is_in_memory()) throw input_error("{} cannot be kept in memory; write it to a file", path_.string());
    return file_;
}

bool OutputFile::seek(std::uint64_t place) {
    place_in_memory_ = place;
    if (is_in_memory()) return true;
    if (target_.empty()) return !file_.seek(place);
    check(file_.seek(place));  // which writes what was buffered
    return true;
}

void OutputFile::write(std::string_view bytes) {
    if (is_in_memory()) {
        memory_->replace(std::exchange(place_in_memory_, place_in_memory_ + bytes.size()), bytes.size(), bytes);
        return;
    }
    check(file_.write(bytes));
}

void OutputFile::check(std::error_code failure) {
    if (!failure_) failure_ = failure;
    check_writing(path_, failure_);
}

void OutputFile::close() {
    check({});
    if (!file_.is_open()) return;
    if (!target_.empty()) check_writing(path_, file_.sync());
    if (!target_.empty() && hidden_.empty())
        take_hidden_name([&](const fs::path& name) { return file_.give_name(name); });
    check_writing(path_, file_.close());
}

void OutputFile::commit() {
    close();
    if (hidden_.empty()) return;
    const std::scoped_lock lock(hidden_files().mutex);
    check_writing(path_, os::replace_file(hidden_, target_));
    hidden_files().paths.erase(std::exchange(hidden_, {}));
}

void OutputFile::abandon_all() {
    hidden_files().mutex.lock();
    for (std::error_code ignored; const fs::path& path : hidden_files().paths) fs::remove(path, ignored);
}

fs::path resolved(const fs::path& path) {
    std::error_code failure;
    fs::path result = fs::weakly_canonical(fs::absolute(follow_links(path), failure), failure);
    if (failure) result = path.lexically_normal();
    return result.has_filename() ? result : result.parent_path();
}

bool is_same_file(const fs::path& first, const fs::path& second) {
    const fs::path a = resolved(first), b = resolved(second);
    std::error_code absent;
    // Hard links, and a folder that is mounted in two places, differ even in those names.
    return a == b || fs::equivalent(a, b, absent) ||
           (a.filename() == b.filename() && fs::equivalent(a.parent_path(), b.parent_path(), absent));
}

void make_folder(const fs::path& path) {
    std::error_code failure;
    fs::create_directories(path, failure);
    if (failure) throw input_error("cannot create the folder '{}': {}; name another", path.string(), failure.message());
}

}  // namespace lockstep::io
