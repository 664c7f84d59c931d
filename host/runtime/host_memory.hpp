#pragma once

#include <cstddef>

namespace lockstep::runtime {

/// Page-aligned memory that a device can use in place. Large blocks ask for huge pages, because faulting in
/// fresh small ones costs several times as much as a simple kernel.
class HostMemory {
public:
    explicit HostMemory(std::size_t bytes);
    ~HostMemory();
    HostMemory(const HostMemory&) = delete;
    HostMemory& operator=(const HostMemory&) = delete;

    [[nodiscard]] void* data() const { return data_; }

private:
    void* data_;
};

}  // namespace lockstep::runtime
