#include "diagnostics/selftest.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"

namespace lockstep::diagnostics {
namespace {

Outcome attempt(const Check& check, const Trial& trial) {
    try {
        if (trial.device.has_failed()) trial.device.reopen();
        return check.run(trial);
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        return {Outcome::Status::failed, worded(message_of(error), as_option)};
    }
}

}  // namespace

std::vector<CheckResult> selftest(const SelftestRequest& request, runtime::Device& device,
                                  const runtime::Progress& progress) {
    Checks checks;
    add_probes(checks);
    add_mandelbrot_checks(checks);
    add_pi_checks(checks);
    add_integration_checks(checks);
    add_life_checks(checks);
    add_array_checks(checks);
    std::erase_if(checks, [&](const Check& check) {
        return io::lower_case(check.name).find(io::lower_case(request.only)) == std::string::npos;
    });
    if (checks.empty())
        throw InputError("no check has '" + io::printable(request.only) +
                         "' in its name; run selftest to see them all");

    std::vector<CheckResult> results;
    for (const Check& check : checks) {
        const auto part = progress.step(results.size(), checks.size());
        part.report(0);
        if (request.before_each) request.before_each(results, check.name);
        const runtime::ComputeClock clock(&device);
        Outcome outcome = attempt(check, {device, {&device, true, part}, request.tiny});
        results.push_back({check.name, std::move(outcome), clock.seconds()});
    }
    return results;
}

}  // namespace lockstep::diagnostics
