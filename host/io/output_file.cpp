#include "io/output_file.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "os/files.hpp"

#include <cerrno>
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

[[noreturn]] void throw_unwritable(const fs::path& path, int cause) {
    const std::string message =
        fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(cause));
    switch (cause) {
    case ENOENT:
    case ENOTDIR: throw input_error("{}; create its folder, or choose another place", message);
    case EACCES:
    case EPERM:
    case EROFS:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG: throw input_error("{}; choose another place", message);
    case ENOSPC:
    case EDQUOT: throw system_failure("{}; free some space, or choose another place", message);
    default: throw system_failure("{}", message);
    }
}

/// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(const fs::path& path) {
    fs::path target = path;
    std::error_code ignored;
    for (int depth = 0; fs::is_symlink(target, ignored); ++depth) {
        if (depth == 40) throw_unwritable(path, ELOOP);
        target = target.parent_path() / fs::read_symlink(target, ignored);
    }
    return target;
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    std::error_code failure;
    const fs::file_status existing = fs::status(path_, failure);
    if (failure && failure != std::errc::no_such_file_or_directory) throw_unwritable(path_, failure.value());
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        file_ = os::open_for_writing(path_, false);
        if (file_ == nullptr) throw_unwritable(path_, errno);
        return;
    }
    if (fs::exists(existing) && !os::may_access(path_, os::Access::write)) throw_unwritable(path_, errno);
    target_ = follow_links(path_);
    file_ = os::open_nameless(target_.parent_path());
    if (file_ == nullptr)
        take_hidden_name([&](const fs::path& name) { return (file_ = os::open_for_writing(name, true)) != nullptr; });
    if (fs::exists(existing)) os::set_permissions(file_, existing.permissions());
}

void OutputFile::take_hidden_name(const std::function<bool(const fs::path&)>& create) {
    std::random_device random;
    const fs::path hidden = target_.parent_path() / fmt::format(".lockstep-{:08x}{:08x}.tmp", random(), random());
    const std::scoped_lock lock(hidden_files().mutex);
    if (!create(hidden)) throw_unwritable(path_, errno);
    hidden_ = hidden;
    hidden_files().paths.insert(hidden);
}

OutputFile::~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
    if (hidden_.empty()) return;
    const std::scoped_lock lock(hidden_files().mutex);
    std::remove(hidden_.c_str());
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

std::FILE* OutputFile::stream() const {
    if (is_in_memory()) throw input_error("{} cannot be kept in memory; write it to a file", path_.string());
    return file_;
}

bool OutputFile::seek(std::uint64_t place) {
    place_in_memory_ = place;
    return is_in_memory() || std::fseek(file_, static_cast<long>(place), SEEK_SET) == 0;
}

void OutputFile::write(std::string_view bytes) {
    if (is_in_memory()) {
        memory_->replace(std::exchange(place_in_memory_, place_in_memory_ + bytes.size()), bytes.size(), bytes);
        return;
    }
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
        throw_unwritable(path_, errno);
}

void OutputFile::close() {
    if (file_ == nullptr) return;
    if (std::fflush(file_) != 0) throw_unwritable(path_, errno);
    if (!target_.empty() && !os::sync(file_)) throw_unwritable(path_, errno);
    if (!target_.empty() && hidden_.empty())
        take_hidden_name([&](const fs::path& name) { return os::give_name(file_, name); });
    if (std::fclose(std::exchange(file_, nullptr)) != 0) throw_unwritable(path_, errno);
}

void OutputFile::commit() {
    close();
    if (hidden_.empty()) return;
    const std::scoped_lock lock(hidden_files().mutex);
    if (std::rename(hidden_.c_str(), target_.c_str()) != 0) throw_unwritable(path_, errno);
    hidden_files().paths.erase(std::exchange(hidden_, {}));
}

void OutputFile::abandon_all() {
    hidden_files().mutex.lock();
    for (const fs::path& path : hidden_files().paths) std::remove(path.c_str());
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
