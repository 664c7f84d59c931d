#include "runtime/buffer.hpp"

#include "os/system.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/opencl.hpp"

#include <bit>
#include <cstring>
#include <optional>

namespace lockstep::runtime {
namespace {

/// A longer copy between the caller and a device across a bus goes in parts of this size, two at a time.
constexpr std::size_t part_bytes = std::size_t{16} << 20;

/// The block goes back to the queue's pool with the last copy of the pointer.
std::shared_ptr<StagingBlock> staging_block(const std::shared_ptr<Queue>& queue, Direction direction,
                                            std::size_t bytes) {
    queue->require_buffers();
    auto block = queue->allocating([&] {
        if (auto idle = queue->staging.take(direction, bytes)) return idle;
        const bool pins = queue->discrete && bytes <= StagingBlock::most_pinned_bytes;
        return std::make_unique<StagingBlock>(queue->context, pins ? &queue->pinning() : nullptr, direction,
                                              round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 8, 1024)));
    });
    if (block->copy() != nullptr && !queue->has_succeeded(block->copy)) queue->wait(block->copy);
    return {block.release(),
            [queue](StagingBlock* used) { queue->staging.give_back(std::unique_ptr<StagingBlock>(used)); }};
}

}  // namespace

/// A small one stays the host's own memory until the device first needs it, so filling it queues no command.
struct Memory::Allocation {
    std::shared_ptr<Queue> queue;
    std::size_t bytes;
    std::shared_ptr<std::byte> host;
    std::optional<cl::Buffer> created;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    bool is_prefilled = false;  ///< made with its contents, which a device that shares memory uses where they are
    std::shared_ptr<const cl::Event> used_until;  ///< the marker behind the main queue's last command on it
    cl::Event copy;                               ///< on another queue, and not yet awaited by the main one

    // OpenCL has no empty buffer, and Intel's GPUs share host memory only in whole cache lines.
    Allocation(std::shared_ptr<Queue> owner, std::size_t wanted, const void* contents)
        : queue(std::move(owner)), bytes(round_up(std::max<std::size_t>(wanted, 1), 64)),
          is_prefilled(contents != nullptr) {
        const bool uploads = is_the_drivers() && wanted > small_bytes;
        if (contents != nullptr && !uploads) std::memcpy(host_bytes(), contents, wanted);
        if (bytes > small_bytes || queue->simulated) create();
        if (contents != nullptr && uploads) write(contents, 0, wanted);
    }

    Allocation(std::shared_ptr<Queue> owner, std::span<std::byte> borrowed, cl_mem_flags access)
        : queue(std::move(owner)), bytes(borrowed.size()), host(std::shared_ptr<void>(), borrowed.data()),
          flags(access), is_prefilled(true) {
        create();
    }

    ~Allocation() {
        if (created && host) clFinish(queue->commands());  // queued kernels may still use the memory
        if (created && is_pooled()) queue->buffers.give_back({host, *created, bytes, copy});
    }

    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;

    std::byte* host_bytes() {
        queue->require_buffers();
        return (host ? host : host = os::allocate_pages(bytes)).get();
    }

    /// Whether the driver owns the memory. An integrated GPU's does too: it would have to pin pages of the host's for
    /// each buffer, and the host would have to wait for the device before it frees them.
    [[nodiscard]] bool is_the_drivers() const { return !queue->borrows && !queue->simulated; }

    [[nodiscard]] bool is_pooled() const {
        return is_the_drivers() || (queue->borrows && !is_prefilled && bytes > small_bytes);
    }

    void reuse(const BufferPool::Entry& idle) {
        created = idle.buffer;
        copy = idle.copy;
        if (queue->discrete) used_until = queue->next_marker;
        const auto contents = std::exchange(host, idle.host);
        try {
            if (contents) write(contents.get(), 0, bytes);
        } catch (...) {  // the contents must outlast a lack of memory
            created.reset();
            host = contents;
            throw;
        }
    }

    void create() {
        if (created) return;
        if (const auto idle = is_pooled() ? queue->buffers.take(bytes) : std::nullopt) return reuse(*idle);
        void* const memory = queue->borrows || host ? host_bytes() : nullptr;
        if (memory != nullptr) flags |= queue->borrows ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
        if (is_the_drivers() && !queue->discrete) flags |= CL_MEM_ALLOC_HOST_PTR;  // so that mapping copies nothing
        created = queue->allocating([&] { return cl::Buffer(queue->context, flags, bytes, memory); });
        if (!queue->borrows) host.reset();
        if (queue->simulated) queue->never_freed.push_back(*created);
    }

    /// For the main queue's next command.
    const cl::Buffer& buffer() {
        queue->require_buffers();
        create();
        if (copy() != nullptr) {
            const std::vector events{std::exchange(copy, cl::Event())};
            queue->commands.enqueueBarrierWithWaitList(&events);
        }
        if (queue->discrete) used_until = queue->next_marker;
        return *created;
    }

    template <class Command>
    auto enqueue(Command&& command) const {
        return queue->allocating([&] { return command(queue->commands); });
    }

    /// Queues a command that gives an event, and waits for it.
    template <class Command>
    void transfer(Command&& command) const {
        cl::Event done;
        enqueue([&](const cl::CommandQueue& commands) { command(commands, &done); });
        queue->wait(done);
    }

    /// Queues a copy between the buffer and a block. A long one to or from a device's own memory gets another queue,
    /// and waits only for the commands that use this buffer.
    void copy_through(StagingBlock& block, std::size_t offset, std::size_t count) {
        const auto start = [&](const cl::CommandQueue& on, const cl::Buffer& own, const std::vector<cl::Event>& after) {
            if (block.direction == Direction::up)
                on.enqueueWriteBuffer(own, CL_FALSE, offset, count, block.address, &after, &block.copy);
            else
                on.enqueueReadBuffer(own, CL_FALSE, offset, count, block.address, &after, &block.copy);
            on.flush();
        };
        queue->allocating([&] {
            if (!queue->discrete || count <= small_bytes) return start(queue->commands, buffer(), {});
            queue->place_marker();
            std::vector<cl::Event> after;
            if (used_until) after.push_back(*used_until);
            if (copy() != nullptr) after.push_back(copy);
            start(queue->copies(block.direction), *created, after);
            copy = queue->last_copies.at(static_cast<std::size_t>(block.direction)) = block.copy;
        });
    }

    /// Whether a copy of this size is worth staging. A device that shares the host's memory would copy it twice.
    [[nodiscard]] bool stages(std::size_t count) const {
        return !queue->simulated && count <= (queue->discrete ? StagingBlock::most_pinned_bytes : small_bytes);
    }

    void write(const void* source, std::size_t offset, std::size_t count) {
        if (queue->discrete && !queue->simulated && count > part_bytes) {
            for (std::size_t done = 0; done < count; done += part_bytes)
                write(static_cast<const std::byte*>(source) + done, offset + done, std::min(part_bytes, count - done));
            return;
        }
        if (!stages(count)) {
            return transfer([&](const cl::CommandQueue& commands, cl::Event* done) {
                commands.enqueueWriteBuffer(buffer(), CL_FALSE, offset, count, source, nullptr, done);
            });
        }
        const auto block = staging_block(queue, Direction::up, count);
        std::memcpy(block->address, source, count);
        copy_through(*block, offset, count);
    }
};

Memory::Memory(std::shared_ptr<Queue> queue, std::size_t bytes, const void* contents)
    : allocation_(std::make_shared<Allocation>(std::move(queue), bytes, contents)) {}

Memory::Memory(std::shared_ptr<Queue> queue, std::span<std::byte> borrowed, bool writable)
    : allocation_(
          std::make_shared<Allocation>(std::move(queue), borrowed, writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY)) {}

void Memory::write(const void* source, std::size_t offset, std::size_t bytes) {
    if (bytes == 0) return;
    if (!allocation_->created && offset + bytes <= allocation_->bytes)
        std::memcpy(allocation_->host_bytes() + offset, source, bytes);
    else
        allocation_->write(source, offset, bytes);
}

void Memory::overwrite(std::size_t bytes, const std::function<void(void*)>& fill) {
    Allocation& own = *allocation_;
    if (!own.created) return fill(own.host_bytes());
    if (bytes == 0 || !own.stages(bytes)) return fill(map(Access::overwrite, own.bytes).get());
    const auto block = staging_block(own.queue, Direction::up, bytes);
    fill(block->address);
    own.copy_through(*block, 0, bytes);
}

void Memory::read(void* target, std::size_t offset, std::size_t bytes) const {
    if (bytes == 0) return;
    // With memory that is not pinned, a driver may spin in the call until the copy is done.
    if (allocation_->queue->discrete && !allocation_->queue->simulated) {
        const auto part_at = [&](std::size_t done) {
            return done < bytes ? download(offset + done, std::min(part_bytes, bytes - done)) : Arrival();
        };
        Arrival next = part_at(0);
        for (std::size_t done = 0; done < bytes; done += part_bytes) {
            const Arrival part = std::exchange(next, part_at(done + part_bytes));
            std::memcpy(static_cast<std::byte*>(target) + done, part().get(), std::min(part_bytes, bytes - done));
        }
        return;
    }
    allocation_->transfer([&](const cl::CommandQueue& queue, cl::Event* done) {
        queue.enqueueReadBuffer(allocation_->buffer(), CL_FALSE, offset, bytes, target, nullptr, done);
    });
}

Memory::Arrival Memory::download(std::size_t offset, std::size_t bytes) const {
    if (bytes == 0) return [] { return nullptr; };
    const auto block = staging_block(allocation_->queue, Direction::down, bytes);
    allocation_->copy_through(*block, offset, bytes);
    return [block, queue = allocation_->queue] {
        queue->wait(block->copy);
        return std::shared_ptr<void>(block, block->address);
    };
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
        queue.enqueueCopyBuffer(source.allocation_->buffer(), allocation_->buffer(), source_offset, offset, bytes);
    });
}

void Memory::clear() {
    if (!allocation_->created && !allocation_->is_the_drivers()) {
        std::memset(allocation_->host_bytes(), 0, allocation_->bytes);
        return;
    }
    if (allocation_->queue->simulated)
        return write(std::vector<std::byte>(allocation_->bytes).data(), 0, allocation_->bytes);
    allocation_->enqueue([&](const cl::CommandQueue& queue) {
        if (allocation_->bytes % sizeof(cl_uint) == 0)
            queue.enqueueFillBuffer(allocation_->buffer(), cl_uint{0}, 0, allocation_->bytes);
        else
            queue.enqueueFillBuffer(allocation_->buffer(), cl_uchar{0}, 0, allocation_->bytes);
    });
}

std::shared_ptr<void> Memory::map(Access access, std::size_t bytes) const {
    if (bytes == 0) return nullptr;
    if (!allocation_->created) return {allocation_, allocation_->host_bytes()};
    if (access == Access::read && (bytes <= small_bytes || allocation_->stages(bytes))) return download(0, bytes)();
    const cl_map_flags flags = access == Access::read ? CL_MAP_READ : CL_MAP_WRITE_INVALIDATE_REGION;
    void* address = nullptr;
    allocation_->transfer([&](const cl::CommandQueue& queue, cl::Event* done) {
        address = queue.enqueueMapBuffer(allocation_->buffer(), CL_FALSE, flags, 0, bytes, nullptr, done);
    });
    return {address, [allocation = allocation_](void* mapped) {
                Queue& queue = *allocation->queue;
                if (queue.discrete) allocation->used_until = queue.next_marker;
                queue.defer(
                    clEnqueueUnmapMemObject(queue.commands(), (*allocation->created)(), mapped, 0, nullptr, nullptr),
                    "clEnqueueUnmapMemObject");
            }};
}

void* Memory::handle() const {
    return allocation_->buffer()();
}

}  // namespace lockstep::runtime
