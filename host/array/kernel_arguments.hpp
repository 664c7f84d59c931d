#pragma once

#include "array/device_array.hpp"

#include <memory>

namespace lockstep::array {

// As in OpenCL C.
using ulong = std::uint64_t;
using uint = std::uint32_t;
#include "../../kernels/array/launches.cl"

/// The arguments of a kernel whose parameters depend on a formula or a signature.
class KernelArguments {
public:
    KernelArguments& add(const DeviceArray& array) { return add(array.buffer()); }
    template <class T>
    KernelArguments& add(const runtime::Buffer<T>& buffer) {
        arguments_.push_back(runtime::Kernel::argument(buffer));
        return *this;
    }
    /// Keeps a copy of a number or a struct.
    template <class T>
    KernelArguments& add(const T& value) {
        runtime::Kernel::Argument argument = runtime::Kernel::argument(value);
        argument.scalar = values_.emplace_back(std::make_shared<T>(value)).get();
        arguments_.push_back(argument);
        return *this;
    }

    void launch(const runtime::Kernel& kernel, const runtime::Grid& grid) const { kernel.launch(grid, arguments_); }

private:
    std::vector<runtime::Kernel::Argument> arguments_;
    std::vector<std::shared_ptr<void>> values_;
};

}  // namespace lockstep::array
