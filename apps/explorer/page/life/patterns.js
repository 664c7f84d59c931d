/**
 * @typedef {{width: number, height: number, density: number, seed: number, rule: string}} Soup
 * @typedef {{id: string, name: string, note: string, rle?: string, soup?: Soup}} Entry
 */

const PULSAR_ARMS = "o4bobo4bo$o4bobo4bo$o4bobo4bo";

/**
 * The first is shown at the start.
 * @type {Entry[]}
 */
export const PATTERNS = [
    {
        id: "gun",
        name: "Gosper's glider gun",
        note: "period 30",
        rle: "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    },
    { id: "glider", name: "Glider", note: "5 cells", rle: "bo$2bo$3o!" },
    {
        id: "pulsar",
        name: "Pulsar",
        note: "period 3",
        rle: `2b3o3b3o2$${PULSAR_ARMS}$2b3o3b3o2$2b3o3b3o$${PULSAR_ARMS}2$2b3o3b3o!`,
    },
    { id: "r-pentomino", name: "R-pentomino", note: "settles at 1,103", rle: "b2o$2o$bo!" },
    { id: "acorn", name: "Acorn", note: "settles at 5,206", rle: "bo$3bo$2o2b3o!" },
    {
        id: "replicator",
        name: "Replicator",
        note: "HighLife",
        rle: "x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!",
    },
    {
        id: "wireworld",
        name: "Two clocks and two diodes",
        note: "WireWorld",
        rle: "x = 28, y = 9, rule = WireWorld\n.BA2C11.2C$C4.12C.10C$.4C11.2C4$.BA4C9.2C$C6.9C.11C$.6C9.2C!",
    },
    {
        id: "star-wars",
        name: "Star Wars",
        note: "four states",
        soup: { width: 320, height: 180, density: 0.3, seed: 1, rule: "345/2/4" },
    },
    {
        id: "large-soup",
        name: "A large soup",
        note: "4096 × 4096",
        soup: { width: 4096, height: 4096, density: 0.5, seed: 0, rule: "B3/S23" },
    },
];
