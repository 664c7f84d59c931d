#include "diagnostics/pocl_cache.hpp"

#include "io/text.hpp"
#include "runtime/user_folders.hpp"

#include <fmt/core.h>

namespace lockstep::diagnostics {

void examine_pocl_cache(Findings& findings) {
    namespace fs = std::filesystem;
    std::size_t emptied = 0;
    std::error_code error;
    for (fs::recursive_directory_iterator file(runtime::pocl_cache_folder(), error), end; !error && file != end;
         file.increment(error)) {
        // Those at the top are still being written.
        const bool is_code = file->path().extension() == ".so" || file->path().filename() == "program.bc";
        if (std::error_code gone; is_code && file.depth() > 0 && file->file_size(gone) == 0) ++emptied;
    }
    if (emptied == 0) return;
    findings.push_back(
        {Finding::Severity::error,
         fmt::format("PoCL's cache has {}, and a job that needs one crashes", io::counted(emptied, "emptied file")),
         delete_pocl_cache()});
}

std::string delete_pocl_cache() {
    return fmt::format("delete the cache {}, which PoCL then fills again", runtime::pocl_cache_folder().string());
}

}  // namespace lockstep::diagnostics
