#include "io/host_memory.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "os/system.hpp"

namespace lockstep::io {

void require_host_memory(std::uint64_t bytes, std::string_view job, std::string_view advice) {
    if (bytes <= os::memory_limit()) return;
    const auto [needed, available] = distinct_sizes(bytes, os::memory_limit());
    throw make_error<SystemError>(ErrorKind::memory,
                                  "{} needs {} of this machine's memory, and the program can have {}; {}", job, needed,
                                  available, advice);
}

}  // namespace lockstep::io
