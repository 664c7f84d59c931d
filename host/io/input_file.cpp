#include "io/input_file.hpp"

#include "io/error.hpp"

namespace lockstep::io {
namespace {

void check_reading(const std::string& name, std::error_code failure) {
    if (failure == std::errc::io_error) throw system_failure("cannot read {}: {}", name, failure.message());
    if (failure) throw input_error("cannot read {}: {}", name, failure.message());
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path == "-" ? "standard input" : path.string()) {
    if (path == "-")
        file_ = os::File::standard_input();
    else
        check_reading(name_, file_.open(path, os::File::Mode::read));
}

bool InputFile::starts_with(std::string_view prefix) {
    if (ahead_.size() < prefix.size()) {
        auto bytes = std::make_shared<std::string>(prefix.size(), '\0');
        bytes->resize(read(*bytes));
        peeked_ = std::move(bytes);
        ahead_ = *peeked_;
    }
    return ahead_.starts_with(prefix);
}

std::size_t InputFile::read(std::span<char> target) {
    std::size_t done = ahead_.copy(target.data(), target.size());
    ahead_.remove_prefix(done);
    if (file_.is_open() && done < target.size()) check_reading(name_, file_.read(target.subspan(done), done));
    return done;
}

std::string InputFile::read_rest(std::size_t max_bytes) {
    std::string bytes;
    std::string block(std::size_t{1} << 16, '\0');
    while (const std::size_t size = read(block)) {
        if (bytes.size() + size > max_bytes)
            throw input_error("{} is larger than the limit of {} MiB", name_, max_bytes >> 20);
        bytes.append(block, 0, size);
    }
    return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
    return InputFile(path).read_rest(max_bytes);
}

}  // namespace lockstep::io
