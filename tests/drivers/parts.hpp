#pragma once
// The parts of the fault layer. Each wraps the functions of the table that it is given.

#include <CL/cl_layer.h>

#include <cstdlib>
#include <string>

/// An environment variable; empty if it is not set.
inline std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// Does nothing unless FAULT_DEVICE names a profile.
void add_profile(cl_icd_dispatch& table);
void add_tracing(cl_icd_dispatch& table);
void add_watchdog(cl_icd_dispatch& table);
