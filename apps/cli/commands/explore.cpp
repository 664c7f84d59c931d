#include "cli/commands.hpp"
#include "cli/interrupts.hpp"
#include "explorer/redirect_file.hpp"
#include "explorer/server.hpp"
#include "jobs/session.hpp"
#include "lockstep/error.hpp"
#include "os/process.hpp"
#include "runtime/open_device.hpp"
#include "runtime/user_folders.hpp"

#include <fmt/core.h>

namespace lockstep::cli {
namespace {

/// A session chooses the first device as for any command, and is gone before the tabs open their own.
explorer::Devices read_devices(const Arguments& arguments) {
    const Session session(arguments);
    explorer::Devices devices{.all = runtime::inventory().devices};
    devices.rule_folders = arguments.folders("rules");
    if (const auto folder = runtime::config_folder(); !folder.empty()) devices.drawings_folder = folder / "drawings";
    if (const runtime::Target target = session.execution().target; !target.is_reference()) {
        devices.first = target.device().info().index;
        if (arguments.has("kernel-shape")) devices.shape = target.device().shape();
    }
    return devices;
}

Exit run_explore(const Arguments& arguments) {
    const auto port = arguments.count<std::uint16_t>("port");
    explorer::Server server(read_devices(arguments), port);
    arguments.front_end.show({{"address", server.address()}, {"port", server.port()}}, server.address() + '\n');
    std::fflush(stdout);

    std::optional<explorer::RedirectFile> redirect;
    try {
        if (!arguments.has("no-open")) redirect.emplace(server.address());
    } catch (const Error& error) {
        fmt::print(stderr, "warning: no browser is opened: {}\n", error.what());
    }
    const bool opened = redirect && os::open_in_browser(redirect->url());
    if (!opened) redirect.reset();
    if (!arguments.has("quiet")) {
        const std::string how = fmt::format("Open that address in a browser. From another machine, first run there: "
                                            "ssh -L {0}:127.0.0.1:{0} THIS_MACHINE",
                                            server.port());
        fmt::print(stderr, "{}\nCtrl-C stops the explorer.\n", opened ? "Opening that address in your browser." : how);
    }
    server.run(interrupted);
    return Exit::interrupted;
}

}  // namespace

Command explore_command() {
    return {"explore", "Explore the Mandelbrot set and Life, live in a browser",
            with_device_options({
                {"port", "P",
                 fmt::format("Listen on this port of 127.0.0.1; 0 is any (default {}, or any if that is in use)",
                             explorer::Server::usual_port)},
                {"no-open", "", "Only print the address"},
                {"rules", "DIR", "A folder of .rule files for Life, besides Golly's", Option::Times::repeatable},
            }),

            run_explore};
}

}  // namespace lockstep::cli
