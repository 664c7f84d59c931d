#include "runtime/emulation/emulation.hpp"

#include "io/text.hpp"
#include "runtime/emulation/operations.hpp"
#include "runtime/emulation/preprocessor.hpp"
#include "runtime/emulation/rewriter.hpp"
#include "runtime/kernel_source.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::runtime::emulation {
namespace {

/// The names in the kernels' conditions that drivers define: those of compilers, of extensions, and PoCL's.
std::set<std::string> tested_driver_macros() {
    std::set<std::string> names;
    for (const SourceFile& file : embedded_kernels()) {
        for (io::Lines lines(file.text); lines.next();) {
            if (!lines.text().starts_with("#if") && !lines.text().starts_with("#elif")) continue;
            for (const Token& token : tokenise(lines.text()))
                for (const std::string_view prefix : {"__", "cl_", "POCL_"})
                    if (token.text.starts_with(prefix)) names.insert(token.text);
        }
    }
    return names;
}

/// A #define for each of those that this driver has.
std::string driver_defines(const AskDriver& ask) {
    const std::set<std::string> names = tested_driver_macros();
    std::string source = "kernel void ask(global int* values) {\n", defines;
    for (std::size_t i = 0; const std::string& name : names)
        source += fmt::format("#ifdef {0}\nvalues[{1}] = {0} + 0;\n#else\nvalues[{1}] = -1;\n#endif\n", name, i++);
    const std::vector<int> values = ask(source + "}\n", names.size());
    for (std::size_t i = 0; const std::string& name : names)
        if (const int value = values.at(i++); value >= 0) defines += fmt::format("#define {} {}\n", name, value);
    return defines;
}

std::string soft_library(const std::string& defines, bool in_words) {
    std::string source = defines + assemble_source(embedded_kernel("common/soft/library.cl"), {{"IN_WORDS", in_words}});
    for (const std::string_view name :
         {"binary32", "arithmetic", "usual", "binary64", "arithmetic", "usual", "double_only"})
        source += embedded_kernel(fmt::format("common/soft/{}.cl", name)).text;
    return text_of(preprocess(source));
}

}  // namespace

std::string emulate_reals(const std::string& source, Emulated emulated, const AskDriver& ask) {
    const auto has_reals = [&](const Tokens& tokens) {
        const Operations operations(emulated);
        return std::ranges::any_of(tokens, [&](const Token& token) {
            const auto type = Type::named(token.text);
            return type && operations.is_emulated(*type);
        });
    };
    if ((!emulated.floats && !emulated.doubles) || !has_reals(tokenise(source))) return source;
    const std::string defines = driver_defines(ask);
    Tokens tokens = preprocess(defines + source);
    if (!has_reals(tokens)) return source;
    std::erase_if(tokens, [&](const Token& token) {
        return emulated.doubles && token.kind == Token::Kind::pragma && token.text.find("fp64") != std::string::npos;
    });
    // The defines and the file's name say what a dumped program was made from.
    const std::string origin = source.substr(0, source.find('\n', source.find("#line")));
    return fmt::format("/*\n{}\n*/\n{}{}", origin, soft_library(defines, emulated.in_words),
                       rewrite(std::move(tokens), emulated));
}

}  // namespace lockstep::runtime::emulation
