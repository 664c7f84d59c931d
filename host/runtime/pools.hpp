#pragma once
// Memory that a device keeps between uses, because getting it takes longer than a kernel: pinning a megabyte costs
// about as much as copying ten. Any thread may give memory back.

#include "runtime/opencl_api.hpp"

#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace lockstep::runtime {

/// Copying this much takes less time than a round trip through the driver's queue.
inline constexpr std::size_t small_bytes = std::size_t{64} << 10;
/// The most that each pool holds while nothing uses it.
inline constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;

enum class Direction { up, down };

/// Host memory that a copy to or from the device goes through. Only a copy with pinned memory runs at the bus's speed
/// and beside the host (NVIDIA, "OpenCL Best Practices Guide", 3.1.1).
class StagingBlock {
public:
    static constexpr std::size_t most_pinned_bytes = std::size_t{64} << 20;

    /// The block is pinned if there is a `queue` to map it with.
    StagingBlock(const cl::Context& context, const cl::CommandQueue* queue, Direction direction, std::size_t bytes);
    ~StagingBlock();
    StagingBlock(const StagingBlock&) = delete;
    StagingBlock& operator=(const StagingBlock&) = delete;

    Direction direction;
    std::size_t bytes;
    std::byte* address = nullptr;
    cl::Event copy;  ///< the latest copy through this block

private:
    cl::CommandQueue queue_;
    cl::Buffer pinned_;
    std::shared_ptr<std::byte> pages_;
};

/// Staging blocks that no copy is using, kept for the next.
class StagingPool {
public:
    /// An idle block that is large enough, or null if a new block is better than waiting. Its copy may still be under
    /// way.
    std::unique_ptr<StagingBlock> take(Direction direction, std::size_t bytes);
    void give_back(std::unique_ptr<StagingBlock> block);
    void clear();

private:
    std::mutex mutex_;
    std::list<std::unique_ptr<StagingBlock>> idle_;  ///< the oldest first
};

/// Buffers that were freed. Where the device shares the host's memory, new pages cost more than a simple kernel too.
class BufferPool {
public:
    struct Entry {
        std::shared_ptr<std::byte> host;  ///< the buffer's memory, if that is the host's; no command still uses it
        cl::Buffer buffer;
        std::size_t bytes = 0;
        cl::Event copy;  ///< on another queue, which may still use the buffer
    };

    /// An idle buffer of just that size. A request beyond the pool's own size empties it, to leave the job all the
    /// memory.
    std::optional<Entry> take(std::size_t bytes);
    void give_back(Entry entry);
    void clear();

private:
    std::mutex mutex_;
    std::list<Entry> idle_;  ///< the oldest first
};

}  // namespace lockstep::runtime
