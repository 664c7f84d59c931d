// Life, Monte Carlo, map and stencil, and then a job that is cancelled.
#include <lockstep/lockstep.hpp>

#include <iostream>

int main() try {
    for (const lockstep::DeviceInfo& info : lockstep::devices()) std::cout << info.index << ": " << info.name << '\n';
    lockstep::Device device;

    const auto acorn = lockstep::Pattern::parse("bo$3bo$2o2b3o!");
    std::cout << "acorn: " << device.life({.start = acorn, .generations = 5206}).end.population() << " cells\n";

    std::cout << "pi: " << device.pi({.samples = 10'000'000}, {.verify = true}).estimate << '\n';

    const auto area = device.integrate({.formula = "x^2", .variables = {"x=0..3"}, .relative_tolerance = 1e-8});
    std::cout << "integral: " << area.estimate << '\n';

    const std::vector<float> x{1, 2, 3}, y{4, 5, 6};
    std::array<float, 1> dot{};
    device.map({.formula = "x * y", .inputs = {{"x", x}, {"y", y}}, .reduce = "sum"}, dot);
    std::cout << "dot product: " << dot[0] << '\n';

    std::vector<float> smooth(x.size());
    device.stencil({.formula = "(x[-1] + x[1]) / 2", .inputs = {{"x", x}}, .border = lockstep::Border::wrap}, smooth);
    std::cout << "smoothed: " << smooth[0] << ' ' << smooth[1] << ' ' << smooth[2] << '\n';

    try {
        device.pi({.samples = 1'000'000'000'000}, {.progress = [](double done) { return done < 1e-5; }});
    } catch (const lockstep::Cancelled&) {
        std::cout << "cancelled\n";
    }
} catch (const lockstep::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
