#include "runtime/pools.hpp"

#include "os/system.hpp"

#include <algorithm>

namespace lockstep::runtime {
namespace {

constexpr std::size_t most_idle_entries = 128;

template <class Entry, class Bytes>
void drop_oldest(std::list<Entry>& idle, Bytes bytes_of) {
    std::size_t total = 0;
    for (const Entry& entry : idle) total += std::invoke(bytes_of, entry);
    for (; total > most_idle_bytes || idle.size() > most_idle_entries; idle.pop_front())
        total -= std::invoke(bytes_of, idle.front());
}

}  // namespace

StagingBlock::StagingBlock(const cl::Context& context, const cl::CommandQueue* queue, Direction way, std::size_t size)
    : direction(way), bytes(size) {
    if (queue == nullptr) {
        pages_ = os::allocate_pages(bytes);
        address = pages_.get();
        return;
    }
    queue_ = *queue;
    pinned_ = cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    const cl_map_flags flags = direction == Direction::up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
    address = static_cast<std::byte*>(queue_.enqueueMapBuffer(pinned_, CL_TRUE, flags, 0, bytes));
}

StagingBlock::~StagingBlock() {
    if (copy() != nullptr) clWaitForEvents(1, &copy());
    if (pages_) return;
    clEnqueueUnmapMemObject(queue_(), pinned_(), address, 0, nullptr, nullptr);
    clFinish(queue_());
}

std::unique_ptr<StagingBlock> StagingPool::take(Direction direction, std::size_t bytes) {
    const bool small = bytes <= small_bytes;
    const std::scoped_lock lock(mutex_);
    auto chosen = idle_.end();
    std::size_t busy = 0;
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
        const StagingBlock& each = **block;
        if (each.direction != direction || each.bytes < bytes || (each.bytes <= small_bytes) != small) continue;
        if (each.copy() == nullptr || each.copy.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE) {
            chosen = block;
            busy = 0;
            break;
        }
        if (busy++ == 0) chosen = block;
    }
    if (chosen == idle_.end() || (busy != 0 && busy < (small ? 16 : 2))) return nullptr;
    auto block = std::move(*chosen);
    idle_.erase(chosen);
    return block;
}

void StagingPool::give_back(std::unique_ptr<StagingBlock> block) {
    if (block->bytes > StagingBlock::most_pinned_bytes) return;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(block));
    drop_oldest(idle_, &StagingBlock::bytes);
}

void StagingPool::clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
}

std::optional<BufferPool::Entry> BufferPool::take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > most_idle_bytes) idle_.clear();
    const auto found = std::ranges::find(idle_, bytes, &Entry::bytes);
    if (found == idle_.end()) return std::nullopt;
    Entry entry = std::move(*found);
    idle_.erase(found);
    return entry;
}

void BufferPool::give_back(Entry entry) {
    if (entry.bytes > most_idle_bytes) return;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(entry));
    drop_oldest(idle_, &Entry::bytes);
}

void BufferPool::clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
}

}  // namespace lockstep::runtime
