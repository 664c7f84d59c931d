// What a small call through the shared library costs once its kernel is built, for docs/performance.md.

#include <lockstep/lockstep.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

template <class Call>
void measure(const char* name, const Call& call) {
    using Clock = std::chrono::steady_clock;
    call();  // builds the kernel
    std::vector<double> milliseconds(2000);
    for (double& time : milliseconds) {
        const auto start = Clock::now();
        call();
        time = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    }
    std::ranges::sort(milliseconds);
    std::printf("| %s | %.3f ms | %.3f ms |\n", name, milliseconds[milliseconds.size() / 2],
                milliseconds[milliseconds.size() * 9 / 10]);
}

}  // namespace

int main() {
    lockstep::Device device;
    std::printf("%s\n\n| small call | median | 90th percentile |\n| --- | --- | --- |\n", device.name().c_str());

    const std::vector<float> x(1024, 1);
    std::vector<float> y(x.size());
    std::vector<std::uint32_t> counts(32 * 32);
    const auto glider = lockstep::Pattern::parse("bo$2bo$3o!", "B3/S23:T64,64");
    measure("map, 2 * x + 1 of 1,024 floats", [&] { device.map({"2 * x + 1", {{"x", x}}}, y); });
    measure("map, the sum of 1,024 floats", [&] {
        device.map({.formula = "x", .inputs = {{"x", x}}, .reduce = "sum"}, y);
    });
    measure("stencil, 32x32 floats", [&] { device.stencil({"m[-1,0] + m[1,0]", {{"m", x, {32, 32}}}}, y); });
    measure("Mandelbrot, 32x32 at 100 iterations", [&] { device.mandelbrot_counts({32, 32, 100}, counts); });
    measure("pi, 1,000 samples", [&] { device.pi({1000}); });
    measure("Life, one generation of 64x64", [&] { device.life({glider, 1}); });
}
