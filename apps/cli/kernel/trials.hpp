#pragma once

#include "array/raw/source.hpp"
#include "cli/kernel/child.hpp"

namespace lockstep::cli {

/// The work of `lockstep kernel`, in its child: runs each variant with each group on each device, and compares them.
/// The findings are only in the result's JSON.
Exit run_trials(const Arguments& arguments, KernelChild& child);

inline Json json_of(const array::raw::Finding& finding) {
    return {{"kind", finding.kind}, {"message", finding.message}, {"file", finding.file}, {"line", finding.line}};
}

}  // namespace lockstep::cli
