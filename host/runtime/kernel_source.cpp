#include "runtime/kernel_source.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <set>

namespace lockstep::runtime {
namespace {

const SourceFile* find_embedded(std::string_view path) {
    const auto files = embedded_kernels();
    const auto found = std::ranges::find(files, path, &SourceFile::path);
    return found == files.end() ? nullptr : &*found;
}

const SourceFile* included_by(std::string_view line) {
    constexpr std::string_view directive = "#include \"";
    if (!line.starts_with(directive)) return nullptr;
    line.remove_prefix(directive.size());
    return find_embedded(line.substr(0, line.find('"')));
}

void append_file(std::string& out, const SourceFile& file, std::set<std::string_view>& seen) {
    const auto mark = [&](std::size_t line) { out += fmt::format("#line {} \"{}\"\n", line, file.path); };
    mark(1);
    for (io::Lines lines(file.text); lines.next();) {
        if (const SourceFile* inner = included_by(lines.text())) {
            if (seen.insert(inner->path).second) append_file(out, *inner, seen);
            mark(lines.number() + 1);
        } else {
            out.append(lines.text()).push_back('\n');
        }
    }
}

}  // namespace

const SourceFile& embedded_kernel(std::string_view path) {
    if (const SourceFile* file = find_embedded(path)) return *file;
    throw system_failure("this build has no kernel file {}; rebuild it", path);
}

std::string assemble_source(const SourceFile& file, const Defines& defines) {
    std::string out = "#pragma OPENCL FP_CONTRACT OFF\n";
    for (const Define& define : defines) out += fmt::format("#define {} {}\n", define.name, define.value);
    std::set<std::string_view> seen{file.path};
    append_file(out, file, seen);
    return out;
}

}  // namespace lockstep::runtime
