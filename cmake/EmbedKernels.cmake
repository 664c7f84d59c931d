# Script: writes OUTPUT, a C++ file that defines runtime::embedded_kernels() with every .cl file under ROOT.

file(GLOB_RECURSE paths RELATIVE ${ROOT} ${ROOT}/*.cl)
set(entries "")
foreach(path IN LISTS paths)
    file(READ ${ROOT}/${path} text)
    string(REPLACE "\n\n" "\n\n)lockstep\" R\"lockstep(" text "${text}")  # Visual Studio takes 16 KB at a time
    string(APPEND entries "        {\"${path}\", R\"lockstep(${text})lockstep\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "// Generated from the .cl files by EmbedKernels.cmake.
#include \"runtime/kernel_source.hpp\"

std::span<const lockstep::runtime::SourceFile> lockstep::runtime::embedded_kernels() {
    using namespace std::string_view_literals;  // Clang gives up on counting so many characters as it compiles
    static constexpr SourceFile files[] = {
${entries}    };
    return files;
}
")
