#include "life/engines/readback.hpp"

#include <algorithm>

namespace lockstep::life {

std::size_t Tallies::prepare(std::size_t groups, std::uint64_t wanted) {
    const std::size_t most_bytes = std::min<std::uint64_t>(std::uint64_t{3} << 20, device_.info().max_buffer_bytes);
    const std::size_t most = std::min<std::size_t>(256, most_bytes / (groups * sizeof(kernels::tally)));
    const std::size_t size = groups * (wanted > 1 ? most : 1);
    groups_ = groups;
    if (!buffer_ || buffer_->size() < size) buffer_ = device_.buffer<kernels::tally>(size);
    return std::min<std::uint64_t>(wanted, most);
}

runtime::Download<kernels::tally> Tallies::download(std::size_t rows) const {
    return rows == 0 ? runtime::Download<kernels::tally>() : buffer_->download(rows * groups_);
}

std::vector<Tallies::Sum> Tallies::sums(std::span<const kernels::tally> rows) const {
    std::vector<Sum> all(rows.size() / groups_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const kernels::tally& part = rows[i];
        if (part.population == 0) continue;
        auto& [count, tiles] = all[i / groups_];
        const Box box{part.x0, part.y0, part.x1, part.y1};
        count = {count.population + part.population, box.joined(count.box.value_or(box))};
        tiles += part.tiles;
    }
    return all;
}

std::vector<std::uint32_t> WindowBuffer::values(std::size_t count,
                                                const std::function<void(const runtime::Buffer<std::uint32_t>&)>& add) {
    if (!buffer_ || buffer_->size() < count) buffer_ = device_.buffer<std::uint32_t>(count);
    buffer_->clear();
    add(*buffer_);
    const auto found = buffer_->map_for_reading(count);
    return {found.begin(), found.end()};
}

}  // namespace lockstep::life
