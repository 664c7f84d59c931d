// How the unbounded plane lies in memory: a pool of tiles of 64 x 64 cells, a 64-bit word a row, plane after plane.
// Slot 0 is an empty tile. A tile and a halo of 32 cells from its neighbours can advance by 32 generations alone.
//
// Under a rule with B0 the empty background is alive in some generations, and the pool then holds the complement.
// `flip_in` and `flip_out` are all ones if that is so before and after a launch.

#define TILE 64
#define HALO 32

typedef struct {
    uint source[9];  // the slots of the tile and its neighbours, row by row
    uint target;
    int top, bottom;  // the window of tile and halo has no cell above row `top`, or from row `bottom` on
} task;

// Each mask has a bit for each column or row that holds such a cell.
typedef struct {
    ulong changed_columns, changed_rows, occupied_columns, occupied_rows;
} outcome;

#define TILE_WORD(slot, plane, y) (((size_t)(slot)*PLANES + (plane)) * TILE + (y))
