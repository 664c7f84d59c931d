#include "array/stream.hpp"
#include "support/support.hpp"

using namespace lockstep;
using namespace lockstep::array;

TEST_CASE("a stream gives each piece its halo round the ends, keeps a whole input, and delivers only what is filled") {
    runtime::Device& device = test::device();
    const auto text_of = [](const DeviceArray& array) {
        const std::vector<std::byte> bytes = array.to_host();
        return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    MemorySink sink;
    struct Computed {
        std::uint64_t first_slice;
        std::string sliced_input, whole_input;

        bool operator==(const Computed&) const = default;
    };
    std::vector<Computed> events;
    const Array five_slices({Type::u8, {5, 2}}, "0011223344"), whole({Type::u8, {3}}, "all");
    const StreamJob job{.slices = 5,
                        .inputs = {{five_slices, 2}, {whole}},
                        .outputs = {&sink},
                        .piece_at =
                            [](std::uint64_t first) {
                                return Piece{first, first == 4 ? 1U : 2U, 1, 1};
                            },
                        .compute =
                            [&](const Piece& piece, DeviceArrays inputs, DeviceArrays outputs) {
                                events.push_back({piece.first, text_of(inputs[0]), text_of(inputs[1])});
                                if (piece.first == 2) return;
                                outputs[0].assign({Type::u8, {1}}, [&](std::span<std::byte> to) {
                                    to[0] = std::byte('0' + piece.first);
                                });
                            }};
    runtime::ComputeClock clock(&device);
    stream(job, device, clock, {});
    const Computed first_wraps_to_the_end{.first_slice = 0, .sliced_input = "44001122", .whole_input = "all"};
    const Computed second_has_both_halos{.first_slice = 2, .sliced_input = "11223344", .whole_input = "all"};
    const Computed last_wraps_to_the_start{.first_slice = 4, .sliced_input = "334400", .whole_input = "all"};
    CHECK(events == std::vector{first_wraps_to_the_end, second_has_both_halos, last_wraps_to_the_start});
    CHECK(sink.bytes() == "04");
}
