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

SampleCost sample_cost(const Model& model) {
    constexpr std::uint64_t instructions_a_draw = 32, instructions_a_split = 200;
    const formula::Formula& integrand = model.integrand();
    const std::uint64_t splits = model.inputs().splits().size(),
                        evaluations = model.groups() != 0 ? 2 + model.groups() : 1;
    std::uint64_t passes = 1 + splits + (model.definition().method == Method::vegas ? model.dimensions() : 0),
                  reductions = 0, code = 0;
    for (const formula::Node& node : integrand.nodes) {
        const bool calls = node.operation == formula::Operation::call;
        code += calls ? integrand.functions[node.value.bits].cost() : formula::is_costly(node.operation) ? 60 : 1;
        if (node.operation == formula::Operation::gather)
            passes += model.computed_length(integrand.nodes[node.operands[0]]);
        if (!formula::is_reduction(node.operation)) continue;
        passes += integrand.nodes[node.operands[0]].length;
        ++reductions;
    }
    // The formula's own cost counts every number of a quantile table.
    const std::uint64_t tables =
        model.inputs().tabulated() * (integrand.has(formula::Operation::loop) ? formula::Formula::usual_passes : 1);
    // Any node may be a pass of a rerolled loop, and each reduction computes its vector anew.
    const std::uint64_t instructions = (integrand.cost() - std::min(tables, integrand.cost() - 1) +
                                        instructions_a_draw * model.inputs().dimensions()) *
                                           std::max<std::uint64_t>(reductions, 1) +
                                       instructions_a_split * splits;
    return {(passes + integrand.nodes.size()) * evaluations, instructions * evaluations, code};
}

}  // namespace lockstep::montecarlo
