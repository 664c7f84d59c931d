#include "io/input_file.hpp"

#include "io/error.hpp"

#include <cerrno>
#include <system_error>

namespace lockstep::io {
namespace {

[[noreturn]] void throw_unreadable(const std::string& name) {
    const int cause = errno;
    const std::string message = fmt::format("cannot read {}: {}", name, std::generic_category().message(cause));
    if (cause == EIO) throw SystemError(message);
    throw InputError(message);
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path == "-" ? "standard input" : path.string()) {
    if (path == "-") {
        file_.reset(stdin, [](std::FILE*) {});
        return;
    }
    std::FILE* file = std::fopen(path.c_str(), "rb");
    if (file == nullptr) throw_unreadable(name_);
    file_.reset(file, std::fclose);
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
    if (file_ && done < target.size()) {
        done += std::fread(target.data() + done, 1, target.size() - done, file_.get());
        if (std::ferror(file_.get()) != 0) throw_unreadable(name_);
    }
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
