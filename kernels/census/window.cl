// A tile of 24 x 24 cells with its halo: 32 rows of 32 bits, which stay in registers for a round of 4 generations.
// Each generation spoils one more ring from the outside, which leaves just the tile. A round of 6 would let pulsars
// sleep, but wakes two fifths more tiles.
//
// In memory a tile's row has its cells in bits 4 to 27, where the window has them, and no others.
//
// LANES  words of 64 bits a vector: 4 or 8 in the CPU shape, and 1 in the GPU shape

#include "census/parameters.cl"
#include "common/vector.cl"

#if LANES == 1
typedef uint words;
#else
typedef VECTOR(ulong) words;
#endif
#include "life/rule.cl"

#define HALO CENSUS_ROUND
#define TILE CENSUS_TILE
#define INNER 0x0ffffff0U
#define NEAR_WEST 0x000000f0U
#define NEAR_EAST 0x0f000000U

// What a round has done to a tile. The first nine bits, row by row from the north-west, are the tiles within a halo of
// a change.
#define CHANGED 0x10U
#define OCCUPIED 0x200U

#define ACROSS(west, centre, east) ((west) >> TILE | (centre) | (east) << TILE)

#if LANES == 1
#include "census/window_gpu.cl"
#else
#include "census/window_cpu.cl"
#endif

// When `tracing`, the window `envelope` becomes the cells of all its generations. That is in memory, where it takes no
// registers from the rounds that do not trace.
INLINE void run_round(window* cells, bool tracing, global uint* envelope) {
#if LANES > 1
    // Without a branch between them, a CPU overlaps one generation's end with the next one's start.
    if (!tracing) {
        UNROLLED for (int generation = 0; generation < CENSUS_ROUND; ++generation) step_window(cells);
        return;
    }
#endif
    if (tracing) store_window(cells, envelope);
    _Pragma("nounroll") for (int generation = 0; generation < CENSUS_ROUND; ++generation) {
        step_window(cells);
        if (tracing) add_to_window(cells, envelope);
    }
}
