#pragma once

#include <CL/cl_layer.h>

/// Replaces entries of a layer's table by ones that write to the trace, and then call what was there.
void add_tracing(cl_icd_dispatch& table);
