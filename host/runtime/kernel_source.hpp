#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::runtime {

/// A file of OpenCL C. Its path is what `#include` lines and build errors call it.
struct SourceFile {
    std::string_view path;
    std::string_view text;
};

/// Every file under kernels/, with paths relative to that folder.
std::span<const SourceFile> embedded_kernels();

const SourceFile& embedded_kernel(std::string_view path);

/// A macro that specialises a kernel. There is no floating-point form: such values are kernel arguments.
struct Define {
    std::string name;
    std::string value;

    Define(std::string macro, std::string text) : name(std::move(macro)), value(std::move(text)) {}
    Define(std::string macro, std::integral auto number) : name(std::move(macro)), value(std::to_string(+number)) {}
};

using Defines = std::vector<Define>;

/// One self-contained text for the driver: contraction switched off, the defines, then `file` with each
/// `#include "..."` of an embedded file replaced by that file, once. `#line` marks keep the driver's messages
/// pointing at the right file and line.
std::string assemble_source(const SourceFile& file, const Defines& defines);

}  // namespace lockstep::runtime
