// The serial definition of the hits. Philox is Random123's own.

#include "montecarlo/hit_counter.hpp"
#include "montecarlo/xoroshiro.hpp"
#include "runtime/philox.hpp"

namespace lockstep::montecarlo {
namespace {

constexpr std::uint64_t points_between_reports = 1U << 20;

class ReferencePhilox final : public PhiloxCounter {
public:
    explicit ReferencePhilox(std::uint64_t seed) : seed_(seed) {}

    std::uint64_t count(std::uint64_t first_point, std::uint64_t points, const runtime::Progress& progress) override {
        std::uint64_t hits = 0;
        std::array<std::uint32_t, 4> block{};
        for (std::uint64_t i = 0; i < points; ++i) {
            const std::uint64_t point = first_point + i;
            if (i == 0 || point % 2 == 0) block = runtime::philox_block(point / 2, runtime::PhiloxStream::pi, seed_);
            const std::uint64_t x = block[point % 2 * 2] >> 1;
            const std::uint64_t y = block[point % 2 * 2 + 1] >> 1;
            hits += x * x + y * y < std::uint64_t{1} << 62 ? 1 : 0;
            if (i % points_between_reports == 0) progress.report(static_cast<double>(i) / static_cast<double>(points));
        }
        return hits;
    }

private:
    std::uint64_t seed_;
};

class ReferenceXoroshiro final : public XoroshiroCounter {
public:
    explicit ReferenceXoroshiro(std::uint64_t seed) : seed_(seed) {}

    void take_streams(std::uint64_t first, std::uint32_t streams) override {
        if (first < next_number_ || next_number_ == 0) {
            next_ = Xoroshiro::seeded(seed_);
            next_number_ = 0;
        }
        for (batch_.clear(); batch_.size() < streams; next_ = next_.jumped()) {
            if (next_number_++ >= first) batch_.push_back(next_);
        }
    }

    std::uint64_t count(std::uint32_t streams, std::uint64_t draws, const runtime::Progress& progress) override {
        std::uint64_t hits = 0;
        std::uint64_t done = 0;
        for (std::uint32_t stream = 0; stream < streams; ++stream) {
            for (std::uint64_t draw = 0; draw < draws; ++draw) {
                const float x = batch_[stream].next_uniform();
                const float y = batch_[stream].next_uniform();
                hits += x * x + y * y <= 1 ? 1 : 0;
                if (++done % points_between_reports == 0)
                    progress.report(static_cast<double>(done) / static_cast<double>(streams * draws));
            }
        }
        return hits;
    }

private:
    std::uint64_t seed_, next_number_ = 0;
    Xoroshiro next_;
    std::vector<Xoroshiro> batch_;
};

}  // namespace

std::unique_ptr<PhiloxCounter> make_reference_philox(std::uint64_t seed) {
    return std::make_unique<ReferencePhilox>(seed);
}

std::unique_ptr<XoroshiroCounter> make_reference_xoroshiro(std::uint64_t seed) {
    return std::make_unique<ReferenceXoroshiro>(seed);
}

}  // namespace lockstep::montecarlo
