#include "runtime/host_memory.hpp"

#include "runtime/arithmetic.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace lockstep::runtime {

HostMemory::HostMemory(std::size_t bytes) {
    constexpr std::size_t page = 4096;
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t alignment = bytes >= huge_page ? huge_page : page;
    data_ = std::aligned_alloc(alignment, round_up(bytes, alignment));
    if (data_ == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (alignment == huge_page) madvise(data_, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

HostMemory::~HostMemory() {
    std::free(data_);
}

}  // namespace lockstep::runtime
