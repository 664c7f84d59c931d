# Script: writes OUTPUT, a C++ file that defines explorer::page_files() with the FILES, which lie under ROOT.

set(entries "")
foreach(file IN LISTS FILES)
    file(READ ${file} text)
    file(RELATIVE_PATH path ${ROOT} ${file})
    string(REPLACE "\n\n" "\n\n)lockstep\" R\"lockstep(" text "${text}")  # Visual Studio takes 16 KB at a time
    string(APPEND entries "        {\"${path}\", R\"lockstep(${text})lockstep\"},\n")
endforeach()

file(WRITE ${OUTPUT} "// Generated from the page's files by EmbedPage.cmake.
#include \"explorer/page_files.hpp\"

std::span<const lockstep::explorer::PageFile> lockstep::explorer::page_files() {
    static constexpr PageFile files[] = {
${entries}    };
    return files;
}
")
