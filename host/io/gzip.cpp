#include "io/gzip.hpp"

#include "io/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>

namespace lockstep::io {

std::string gunzip(std::string_view packed, std::size_t max_bytes, std::string_view name) {
    z_stream stream{};
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
    std::string bytes;
    std::string block(std::size_t{1} << 18, '\0');
    for (;;) {
        stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
        const uInt offered = stream.avail_in = static_cast<uInt>(std::min(packed.size(), block.size()));
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = static_cast<uInt>(block.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            throw input_error("{}: the gzip data is damaged or cut short; fetch the file again", name);
        packed.remove_prefix(offered - stream.avail_in);
        bytes.append(block, 0, block.size() - stream.avail_out);
        if (bytes.size() > max_bytes)
            throw input_error("{} unpacks to more than {} MiB; if it is sound, unpack it first", name, max_bytes >> 20);
        if (status == Z_STREAM_END) {
            if (!packed.starts_with(gzip_magic)) return bytes;
            inflateReset(&stream);  // a file may be several gzip members in a row
        }
    }
}

}  // namespace lockstep::io
