#include "io/file_lock.hpp"
#include "io/output_file.hpp"
#include "support/support.hpp"

using namespace lockstep;

TEST_CASE("a lock keeps a file from others under any name, also once it is replaced, and writes nothing") {
    const test::Scratch folder;
    std::filesystem::create_symlink("a", folder / "link");
    {
        const io::FileLock lock(folder / "a"), neighbour(folder / "b");
        CHECK(folder.file_count() == 1);
        test::check_contains(test::error_of([&] { io::FileLock{folder / "a"}; }), "/a is in use");
        io::OutputFile(folder / "a").commit();
        test::check_contains(test::error_of([&] { io::FileLock{folder / "link"}; }), "/link is in use");
    }
    CHECK_NOTHROW(io::FileLock{folder / "a"});
}

TEST_CASE("a lock keeps a folder from others, but no device") {
    const test::Scratch folder;
    const io::FileLock lock(folder.path()), device("/dev/null");
    test::check_contains(test::error_of([&] { io::FileLock{folder / "./"}; }), "is in use");
    CHECK_NOTHROW(io::FileLock{"/dev/null"});
    test::check_contains(test::error_of([&] { io::FileLock{folder / "no/a"}; }), "create its folder");
}
