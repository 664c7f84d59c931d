// What the census kernel and the host exchange. The host includes this file too, so it is both OpenCL C and C++.

enum {
    CENSUS_ROUND = 4,        // generations
    CENSUS_TILE = 24,        // cells a side; with a halo of a round, that is 32
    CENSUS_ARENA = 64,       // tiles a side
    CENSUS_MAX_TILES = 640,  // that one soup can have
    CENSUS_MAX_ROUNDS = 15000,
    CENSUS_MAX_STEPS = 1 << 18,  // of one tile through one round, for one soup
    CENSUS_MAX_PERIOD = 768,     // in rounds
    CENSUS_MAX_SHIPS = 96,
    CENSUS_RECORD_WORDS = 6144,
    CENSUS_SCRATCH_WORDS = 256,
};

// The output of a launch starts with these words, and goes on with a record for each soup that has ended.
enum { OUTPUT_UNFINISHED, OUTPUT_RESERVED, OUTPUT_USED, OUTPUT_HEADER_WORDS };

// A record starts with these words. Then come its ships, and then the islands of the envelope of all the rest.
enum {
    RECORD_LENGTH,
    RECORD_SOUP,
    RECORD_PERIOD,  // a multiple of the period of all but the ships; 0 if the soup is left to the host
    RECORD_SHIPS,
    RECORD_SETTLED,  // a generation by which the soup had settled
    RECORD_HEADER_WORDS,
};

// A ship or an island starts with these words, and has one more for each cell. A place is x | y << CELL_BITS. A cell's
// counts from the origin, plus CELL_OFFSET on each axis, and has CELL_ALIVE unless it is only part of the envelope.
enum { ISLAND_CELLS, ISLAND_ORIGIN, ISLAND_HEADER_WORDS };
enum { CELL_BITS = 12, CELL_MASK = 0xfff, CELL_OFFSET = 0x800, CELL_ALIVE = 0x1000000 };

typedef struct {
    ulong first_soup;
    uint soups, slots;
    uint steps;     // of one tile through one round, that a slot may take in this launch
    uint capacity;  // of the output
    uint tiles;     // in a slot's pool, apart from the empty tile 0
    uint seed_bytes, placements;
    uint unused;
} census_launch;

// With its four edges.
typedef struct {
    int x0, y0, x1, y1;
} cell_box;

// Cells that come back after some rounds, further on. They are taken out of the tiles while nothing is near them.
typedef struct {
    int x, y, since;     // where its rows were, and in which round
    int rounds, dx, dy;  // its period, and how far that takes it
    cell_box reach;      // holds its cells throughout the round from `since`, and moves evenly; in 1 / rounds cells
    uint gone_with;      // how many tiles the soup had when the ship was seen to have left them all for good
    uint rows[CENSUS_TILE];
} census_ship;

// What a work-item keeps in registers during a launch.
typedef struct {
    ulong rows_awake;             // the rows of `awake` that this round has yet to begin
    ulong rows_next;              // and those that the next round has
    ulong row_left;               // the tiles that remain of `row`
    ulong saved_contents;         // for finding a period: a hash of all the cells in `saved_round`
    uint changes, saved_changes;  // a cheaper one, of where a round changed them
    int row, round, saved_round;
    int period;  // in rounds
    int tracing_since;
    int last_busy;  // the latest round that changed a tile
    uint steps;
    uint stage, soup;
    uint tiles, ships, entered;
    uint next_tile, length;  // of the record
    cell_box extent;         // of the tiles, counted in tiles
} census_state;

// A slot holds one soup at a time. Its size is a multiple of 64 bytes, since vectors are stored in its scratch words.
typedef struct {
    uint scratch[CENSUS_SCRATCH_WORDS];
    census_state state;
    ulong awake[2][CENSUS_ARENA];                   // a bit a tile, for the even and the odd rounds
    ulong occupied[CENSUS_ARENA];                   // the same, for tiles that may hold a cell
    ushort directory[CENSUS_ARENA * CENSUS_ARENA];  // for each place, its tile in the pool
    ushort places[CENSUS_MAX_TILES + 16];           // and the reverse
    ushort entered[16];                             // places that were empty before this round
    census_ship ships[CENSUS_MAX_SHIPS];
    uint record[CENSUS_RECORD_WORDS];
    uint unused[4];
} census_slot;
