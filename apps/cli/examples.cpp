#include "cli/commands.hpp"

#include <map>

namespace lockstep::cli {

std::span<const std::string_view> examples_of(const Command& command) {
    static const std::map<std::string_view, std::vector<std::string_view>> all{
        {"bench", {"-o speeds.md"}},
        {"census", {"--soups 2000 --seed k_mine -o census.csv", "--soups 100 --symmetry D8_1 --verify"}},
        {"demo", {"--out pictures"}},
        {"devices", {"--verbose"}},
        {"doctor", {"--max-seconds 60"}},
        {"explore", {"--device gpu", "--port 9000 --no-open"}},
        {"kernel",
         {"examples/opencl/add.cl --global 10 --group 4 'a=arange(10)' 'b=ones(10)' 'c=zeros(10)' n=10 --save c=c.npy",
          "examples/opencl/sum.cl --global 65536 --group 16,64,256 'a=ones(65536)' 'total=zeros(1)' "
          "'part=local(group)' n=65536"}},
        {"launch", {"10 --group 4", "900x600 --group 16x16"}},
        {"life",
         {"--soup 1024x1024 --density 0.37 --generations 1000 -o soup.png",
          "--soup 200x200 --rule 345/2/4 --generations 300 -o star-wars.gif",
          "--soup 64x64 --until-stable -o population.csv", "--hash-soup k_mine17 --analyze -o ash.png"}},
        {"locate",
         {"--center -1.75,0 --zoom 50 -o minibrot.kfr", "--center 0,1 --zoom 1e60 --depth 3/4 -o on-the-way.kfr"}},
        {"mandelbrot",
         {"--center -0.7436438,0.1318259 --zoom 4e4 --iterations 3000 --supersample 2 -o spiral.png",
          "--center 0,1 --zoom 1e500 --size 960x540 --shading -o deep.png -o deep.kfr",
          "--formula burning-ship --flip --center -1.762,-0.03 --zoom 45 --size 960x540 --distance -o ship.png",
          "--size 900x600 --iterations 200 --region -2.2,0.8,-1,1 --verify -o counts.npy"}},
        {"map", {"'1 / (1 + exp(-x))' x=a.npy -o b.npy", "'x * y' x=[1,2,3] y=[4,5,6] --reduce sum"}},
        {"mc",
         {"'x^2 + y^2 <= 1 ? 4 : 0' x=0..1 y=0..1 --rel-tol 1e-5",
          "'exp(-0.05) * max(100*exp(0.03 + 0.2*z) - 100, 0)' 'z~normal(0,1)' -o payoff.png",
          "'V / I' 'V~normal(5,0.01)' 'I~normal(0.02,1e-4)' --coverage 0.95 --budget",
          "'max(100*exp(0.2*z) - K, 0)' 'z~normal(0,1)' --sweep K=90,100,110 -o table.csv"}},
        {"pi", {"--samples 1e10", "--rng xoroshiro --seed 42 --streams 64 --samples 32000 --verify"}},
        {"report", {"-o gpu.md -o gpu.json"}},
        {"rows", {"examples/moving_average.cl --signature '(n),()->(n)' a=[0,1,2,3,4,5] window=3 --dtype float64"}},
        {"selftest", {"--only pi --kernel-shape gpu"}},
        {"stencil",
         {"'(m[-1,0] + m[1,0] + m[0,-1] + m[0,1] + m[0,0]) / 5' m=photo.png --border nearest -o blurred.png",
          "'u[0] + 0.25 * (u[-1] - 2*u[0] + u[1])' u=[0,0,1,0,0] --border wrap --steps 10"}},
        {"tune", {"--only philox --max-seconds 5"}},
        {"zoom",
         {"--center -0.7436438,0.1318259 --zoom 4e4 --size 320x180 --seconds 5 -o spiral.y4m",
          "--center 0,1 --zoom 1e30 --from 1e28 --size 160x90 --seconds 1 --fps 10 -o frames/"}},
    };
    return all.at(command.name);
}

}  // namespace lockstep::cli
