#include "io/output_file.hpp"
#include "support/support.hpp"

using namespace lockstep;
namespace fs = std::filesystem;

TEST_CASE("an output that is not committed leaves nothing, and an old file as it was") {
    const test::Scratch folder;
    folder.write("a", "old");
    for (const char* name : {"a", "b"}) io::OutputFile(folder / name).write("new");
    CHECK(folder.read("a") == "old");
    CHECK(folder.file_count() == 1);
}

TEST_CASE("a committed output replaces the file that a link leads to, and keeps its permissions") {
    const test::Scratch folder;
    folder.write("a", "old");
    fs::permissions(folder / "a", fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("a", folder / "link");
    io::OutputFile file(folder / "link");
    file.write("new");
    file.commit();
    CHECK(folder.read("a") == "new");
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(fs::status(folder / "a").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a place that cannot be written is the user's error, and a full disk the system's") {
    const test::Scratch folder;
    test::check_contains(test::error_of([&] { io::OutputFile(folder / "no/a"); }), "create its folder");
    test::check_contains(test::error_of([&] { io::OutputFile(folder.path()); }), "Is a directory");
    io::OutputFile full("/dev/full");
    full.write("x");
    test::check_contains(test::error_of<SystemError>([&] { full.commit(); }), "No space left");
}
