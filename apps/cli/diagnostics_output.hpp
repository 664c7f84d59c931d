#pragma once
// The diagnostics' results as JSON, and that JSON as tables. Each command prints its own, and `report` all of them.

#include "cli/commands.hpp"
#include "diagnostics/bench.hpp"
#include "diagnostics/doctor.hpp"
#include "diagnostics/selftest.hpp"
#include "jobs/figures.hpp"

namespace lockstep::cli {

Json doctor_json(const diagnostics::Diagnosis& diagnosis);
Json selftest_json(const std::vector<diagnostics::CheckResult>& results);
Json bench_json(const diagnostics::BenchResult& result);

/// `aligned` or `markdown`.
using TableStyle = std::string (*)(const Table&);

std::string selftest_text(const Json& selftest, TableStyle style);
std::string bench_text(const Json& bench, TableStyle style);

/// Whether every peak and every workload gave the right result.
bool all_verified(const Json& bench);

}  // namespace lockstep::cli
