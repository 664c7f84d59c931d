#include "runtime/buffer.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/opencl.hpp"

#include <optional>

namespace lockstep::runtime {

struct Memory::Allocation {
    std::shared_ptr<Queue> queue;
    std::size_t bytes;
    std::optional<HostMemory> host;
    cl::Buffer buffer;

    // OpenCL has no empty buffer, and Intel's GPUs share host memory only in whole cache lines.
    Allocation(std::shared_ptr<Queue> owner, std::size_t wanted)
        : queue(std::move(owner)), bytes(round_up(std::max<std::size_t>(wanted, 1), 64)) {
        if (queue->shares_host_memory) host.emplace(bytes);
        buffer = checked(queue->device_name, [&] {
            return host ? cl::Buffer(queue->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host->data())
                        : cl::Buffer(queue->context, CL_MEM_READ_WRITE, bytes);
        });
    }

    ~Allocation() {
        clFinish(queue->commands());  // queued commands may still use host memory
    }

    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

    template <class Command>
    auto enqueue(Command&& command) const {
        return checked(queue->device_name, [&] { return command(queue->commands); });
    }

    /// A blocking transfer waits as the driver likes. Where that is by spinning, this waits first.
    template <class Command>
    auto transfer(Command&& command) const {
        if (!queue->waiting_sleeps || queue->deferred) queue->finish();
        return enqueue(command);
    }
};

Memory::Memory(std::shared_ptr<Queue> queue, std::size_t bytes)
    : allocation_(std::make_shared<Allocation>(std::move(queue), bytes)) {}

void Memory::write(const void* source, std::size_t offset, std::size_t bytes) {
    if (bytes == 0) return;
    allocation_->transfer([&](const cl::CommandQueue& queue) {
        queue.enqueueWriteBuffer(allocation_->buffer, CL_TRUE, offset, bytes, source);
    });
}

void Memory::queue_write(const void* source, std::size_t bytes) {
    if (bytes == 0) return;
    allocation_->enqueue([&](const cl::CommandQueue& queue) {
        queue.enqueueWriteBuffer(allocation_->buffer, CL_FALSE, 0, bytes, source);
    });
}

void Memory::read(void* target, std::size_t offset, std::size_t bytes) const {
    if (bytes == 0) return;
    allocation_->transfer([&](const cl::CommandQueue& queue) {
        queue.enqueueReadBuffer(allocation_->buffer, CL_TRUE, offset, bytes, target);
    });
}

void Memory::copy_from(const Memory& source, std::size_t source_offset, std::size_t offset, std::size_t bytes) {
    if (bytes == 0) return;
    allocation_->enqueue([&](const cl::CommandQueue& queue) {
        queue.enqueueCopyBuffer(source.allocation_->buffer, allocation_->buffer, source_offset, offset, bytes);
    });
}

void Memory::clear() {
    allocation_->enqueue([&](const cl::CommandQueue& queue) {
        queue.enqueueFillBuffer(allocation_->buffer, cl_uint{0}, 0, allocation_->bytes);
    });
}

std::shared_ptr<void> Memory::map(Access access, std::size_t bytes) const {
    if (bytes == 0) return nullptr;
    const cl_map_flags flags = access == Access::read ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
    void* address = allocation_->transfer([&](const cl::CommandQueue& queue) {
        return queue.enqueueMapBuffer(allocation_->buffer, CL_TRUE, flags, 0, bytes);
    });
    return {address, [allocation = allocation_](void* mapped) {
                Queue& queue = *allocation->queue;
                queue.defer(
                    clEnqueueUnmapMemObject(queue.commands(), allocation->buffer(), mapped, 0, nullptr, nullptr),
                    "clEnqueueUnmapMemObject");
            }};
}

void* Memory::handle() const {
    return allocation_->buffer();
}

}  // namespace lockstep::runtime
