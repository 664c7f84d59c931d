#include "os/c_stream.hpp"

#include "os/files.hpp"

namespace lockstep::os {

void File::Closer::operator()(Stream* stream) const {
    if (c_stream(stream) != stdin) std::fclose(c_stream(stream));
}

File File::standard_input() {
    File file;
    file.stream_.reset(reinterpret_cast<Stream*>(stdin));
    return file;
}

std::error_code File::read(std::span<char> target, std::size_t& done) const {
    done += std::fread(target.data(), 1, target.size(), c_stream(stream_));
    return errno_unless(std::ferror(c_stream(stream_)) == 0);
}

std::error_code File::write(std::string_view bytes) const {
    return errno_unless(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), c_stream(stream_)) == bytes.size());
}

std::error_code File::close() {
    return errno_unless(std::fclose(c_stream(stream_.release())) == 0);
}

}  // namespace lockstep::os
