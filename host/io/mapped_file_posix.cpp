#include "io/mapped_file.hpp"

#include "io/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <limits>

namespace lockstep::io {

SharedBytes map_file(const std::filesystem::path& path) {
    std::error_code not_regular;
    const std::size_t size = std::filesystem::file_size(path, not_regular);
    if (const int file = not_regular || path == "-" ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
        void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
        close(file);
        if (address != MAP_FAILED)  // NOLINT(performance-no-int-to-ptr): the system's macro
            return {{static_cast<const char*>(address), size},
                    std::shared_ptr<void>(address, [size](void* mapped) { munmap(mapped, size); })};
    }
    return SharedBytes::of(read_file(path, std::numeric_limits<std::size_t>::max()));  // or says why it cannot
}

}  // namespace lockstep::io
