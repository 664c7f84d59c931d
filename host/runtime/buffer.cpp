#include "runtime/buffer.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/opencl.hpp"

#include <cstring>
#include <optional>

namespace lockstep::runtime {

struct Memory::Allocation {
    std::shared_ptr<Queue> queue;
    std::size_t bytes;
    std::optional<HostMemory> host;
    cl::Buffer buffer;

    // OpenCL has no empty buffer, and Intel's GPUs share host memory only in whole cache lines.
    Allocation(std::shared_ptr<Queue> owner, std::size_t wanted, const void* contents)
        : queue(std::move(owner)), bytes(round_up(std::max<std::size_t>(wanted, 1), 64)) {
        cl_mem_flags flags = CL_MEM_READ_WRITE;
        if (queue->shares_host_memory || contents != nullptr) {
            host.emplace(bytes);
            flags |= queue->shares_host_memory ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
            if (contents != nullptr) std::memcpy(host->data(), contents, wanted);
        }
        buffer = checked(queue->device_name,
                         [&] { return cl::Buffer(queue->context, flags, bytes, host ? host->data() : nullptr); });
        if (!queue->shares_host_memory) host.reset();
        if (queue->simulated) queue->never_freed.push_back(buffer);
    }

    ~Allocation() {
        if (host) clFinish(queue->commands());  // queued kernels may still use the memory
    }

    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

    template <class Command>
    auto enqueue(Command&& command) const {
        return checked(queue->device_name, [&] { return command(queue->commands); });
    }

    /// Queues a command that gives an event, and waits for it.
    template <class Command>
    void transfer(Command&& command) const {
        cl::Event done;
        enqueue([&](const cl::CommandQueue& commands) { command(commands, &done); });
        queue->wait(done);
    }
};

Memory::Memory(std::shared_ptr<Queue> queue, std::size_t bytes, const void* contents)
    : allocation_(std::make_shared<Allocation>(std::move(queue), bytes, contents)) {}

void Memory::write(const void* source, std::size_t offset, std::size_t bytes) {
    if (bytes == 0) return;
    allocation_->transfer([&](const cl::CommandQueue& queue, cl::Event* done) {
        queue.enqueueWriteBuffer(allocation_->buffer, CL_FALSE, offset, bytes, source, nullptr, done);
    });
}

void Memory::read(void* target, std::size_t offset, std::size_t bytes) const {
    if (bytes == 0) return;
    allocation_->transfer([&](const cl::CommandQueue& queue, cl::Event* done) {
        queue.enqueueReadBuffer(allocation_->buffer, CL_FALSE, offset, bytes, target, nullptr, done);
    });
}

void Memory::copy_from(const Memory& source, std::size_t source_offset, std::size_t offset, std::size_t bytes) {
    if (bytes == 0) return;
    if (allocation_->queue->simulated) {
        std::vector<std::byte> whole(allocation_->bytes);
        read(whole.data(), 0, whole.size());
        source.read(&whole[offset], source_offset, bytes);
        return write(whole.data(), 0, whole.size());
    }
    allocation_->enqueue([&](const cl::CommandQueue& queue) {
        queue.enqueueCopyBuffer(source.allocation_->buffer, allocation_->buffer, source_offset, offset, bytes);
    });
}

void Memory::clear() {
    if (allocation_->queue->simulated)
        return write(std::vector<std::byte>(allocation_->bytes).data(), 0, allocation_->bytes);
    allocation_->enqueue([&](const cl::CommandQueue& queue) {
        queue.enqueueFillBuffer(allocation_->buffer, cl_uint{0}, 0, allocation_->bytes);
    });
}

std::shared_ptr<void> Memory::map(Access access, std::size_t bytes) const {
    if (bytes == 0) return nullptr;
    const cl_map_flags flags = access == Access::read ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
    void* address = nullptr;
    allocation_->transfer([&](const cl::CommandQueue& queue, cl::Event* done) {
        address = queue.enqueueMapBuffer(allocation_->buffer, CL_FALSE, flags, 0, bytes, nullptr, done);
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
