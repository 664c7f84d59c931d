#include "montecarlo/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::montecarlo {

std::vector<std::uint32_t> subtree_sizes(const Batch& batch) {
    std::vector<std::uint32_t> sizes;
    for (std::uint32_t done = 0; done < batch.chunks; done += sizes.back()) {
        sizes.push_back(std::bit_floor(batch.chunks - done));
        while ((batch.first_sample / batch.stride + done) % sizes.back() != 0) sizes.back() /= 2;
    }
    return sizes;
}

std::vector<Subtree> subtrees_of(const Batch& batch, std::span<const ChunkSums> chunks) {
    std::vector<Subtree> subtrees;
    for (const std::uint32_t count : subtree_sizes(batch)) {
        MomentTree tree;
        for (const ChunkSums& chunk : chunks.first(count)) {
            const double offset = chunk.sum / batch.length;
            tree.add({batch.length, chunk.first + offset, std::max(0.0, chunk.squares - chunk.sum * offset),
                      chunk.minimum, chunk.maximum});
        }
        subtrees.push_back({tree.total(), count});
        chunks = chunks.subspan(count);
    }
    return subtrees;
}

void BatchResult::fold(const Batch& batch, bool keep_chunks) {
    subtrees = subtrees_of(batch, chunks);
    const auto finite = [](const ChunkSums& chunk) { return std::isfinite(chunk.squares); };
    if (!keep_chunks && std::ranges::all_of(chunks, finite)) chunks = {};
}

}  // namespace lockstep::montecarlo
