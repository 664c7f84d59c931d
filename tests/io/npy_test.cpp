#include "io/npy.hpp"
#include "support/property.hpp"
#include "support/support.hpp"

using namespace lockstep;

namespace {

std::string npy(const std::string& header, const std::string& payload) {
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + payload;
}

std::string payload_of(const std::string& bytes, std::size_t size) {
    io::InputFile file("a.npy", bytes);
    std::string payload(size, '\0');
    io::NpyReader(file).read(payload);
    return payload;
}

}  // namespace

TEST_CASE("a .npy header's keys may come in any order, and big-endian elements are turned round") {
    const std::string bytes = npy("{\"shape\": (1L, 2L), 'fortran_order':True,'descr':'>u2'}\n", "abcd");
    io::InputFile file("a.npy", bytes);
    const io::NpyHeader header = io::NpyReader(file).header();
    CHECK(header.shape == std::vector<std::uint64_t>{1, 2});
    CHECK(header.fortran_order);
    CHECK(payload_of(bytes, 4) == "badc");
}

TEST_CASE("a .npy file that is short, long, pickled or absurd is refused with the cause") {
    const auto error = [](const std::string& descr, const std::string& shape, const std::string& payload) {
        return test::error_of([&] {
            payload_of(npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", payload), 4);
        });
    };
    test::check_contains(error("'|u1'", "(4,)", "abc"), "cut short");
    test::check_contains(error("'|u1'", "(4,)", "abcde"), "goes on after");
    test::check_contains(error("'|O'", "(4,)", "abcd"), "pickled");
    test::check_contains(error("'<c8'", "(4,)", "abcd"), "complex");
    test::check_contains(error("[('a', '<i4')]", "(1,)", "abcd"), "named fields");
    test::check_contains(error("'|u1'", "(4294967296, 4294967296)", "abcd"), "impossibly large");
    test::check_contains(test::error_of([] { payload_of(std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), 1); }),
                         "limit");
}

TEST_CASE("any .npy header that is written reads back, and a damaged one reads or is refused") {
    const test::Scratch folder;
    test::check_property(
        [&] {
            const auto shape = *rc::gen::resize(6, rc::gen::container<std::vector<std::uint64_t>>(
                                                       rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, 999))));
            io::OutputFile output(folder / "a.npy");
            io::write_npy_header(output, {'i', 1}, shape);
            output.commit();
            const std::string bytes = folder.read("a.npy");
            io::InputFile file("a.npy", bytes);
            RC_ASSERT(bytes.size() % 64 == 0U);
            RC_ASSERT(io::NpyReader(file).header().shape == shape);

            const std::string message = test::error_of([damaged = test::mutated(bytes)] { payload_of(damaged, 0); });
            RC_ASSERT(message == "no error" || message.starts_with("a.npy: "));
        },
        100);
}
