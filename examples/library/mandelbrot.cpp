// Fills a 512x512 buffer with Mandelbrot's escape counts.
#include <lockstep/lockstep.hpp>

#include <iostream>
#include <numeric>

int main() try {
    lockstep::Device device;
    std::vector<std::uint32_t> counts(512 * 512);
    const auto result = device.mandelbrot_counts({.width = 512, .height = 512, .iterations = 1000}, counts);
    std::cout << result.inside << " pixels inside, " << std::reduce(counts.begin(), counts.end()) << " iterations\n";
} catch (const lockstep::Error& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
