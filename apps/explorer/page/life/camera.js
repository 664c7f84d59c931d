// Which cells are where on the screen.

/**
 * @typedef {import("../gestures.js").Point} Point
 * @typedef {readonly number[]} Box x0, y0, x1, y1, with all four edges
 * @typedef {{left: number, top: number, columns: number, rows: number, shift: number}} Window
 * in blocks of 2^shift cells a side
 */

const MOST_SCALE = 96;
const LEAST_SCALE = 2 ** -53;
const FURTHEST = 2 ** 61;
/** Beyond this a double no longer tells cells apart, so a pixel must stand for several. */
const FURTHEST_CELL = 2 ** 51;
const MAX_WINDOW_SIDE = 4096;

const clamp = (/** @type {number} */ value, /** @type {number} */ least, /** @type {number} */ most) =>
    Math.max(least, Math.min(value, most));

/**
 * The cells of a grid, centred as in Golly. A side of 0 is infinite.
 * @param {{width: number, height: number}} grid
 */
export function boxOfGrid({ width, height }) {
    const [x0, y0] = [width, height].map((side) => (side ? -Math.floor(side / 2) : -Infinity));
    return [x0, y0, width ? x0 + width - 1 : Infinity, height ? y0 + height - 1 : Infinity];
}

export class Camera {
    /** @param {import("../stage.js").Stage} screen */
    constructor(screen) {
        this.screen = screen;
        /** The place at the middle of the screen, in cells. */
        this.x = 0.5;
        this.y = 0.5;
        /** Pixels a cell. */
        this.scale = 16;
    }

    /** @param {Point} point */
    cellAt({ x, y }) {
        return {
            x: Math.floor(this.x + (x - this.screen.width / 2) / this.scale),
            y: Math.floor(this.y + (y - this.screen.height / 2) / this.scale),
        };
    }

    /**
     * The pixel of a cell's top left corner.
     * @param {number} x
     * @param {number} y
     */
    pointOf(x, y) {
        return {
            x: (x - this.x) * this.scale + this.screen.width / 2,
            y: (y - this.y) * this.scale + this.screen.height / 2,
        };
    }

    /**
     * @param {Point} from
     * @param {Point} to
     * @param {number} factor
     */
    move(from, to, factor) {
        const { width, height } = this.screen;
        const scale = clamp(this.scale * factor, LEAST_SCALE, MOST_SCALE);
        this.x = clamp(this.x + (from.x - width / 2) / this.scale - (to.x - width / 2) / scale, -FURTHEST, FURTHEST);
        this.y = clamp(this.y + (from.y - height / 2) / this.scale - (to.y - height / 2) / scale, -FURTHEST, FURTHEST);
        this.scale = scale;
        this.keepPixelsApart();
    }

    /** @private */
    keepPixelsApart() {
        const distance = Math.max(Math.abs(this.x), Math.abs(this.y));
        if (distance > FURTHEST_CELL) this.scale = Math.min(this.scale, FURTHEST_CELL / distance);
    }

    /** @param {Box} box */
    fit([x0, y0, x1, y1]) {
        const { width, height } = this.screen;
        const { top, bottom } = this.screen.covered();
        const freeHeight = Math.max(height - top - bottom, height / 4);
        const room = Math.min((0.94 * width) / (x1 - x0 + 1), freeHeight / (y1 - y0 + 1));
        this.scale = clamp(room > 2 ? Math.floor(room) : room, LEAST_SCALE, 14);
        this.x = clamp((x0 + x1 + 1) / 2, -FURTHEST, FURTHEST);
        this.y = clamp((y0 + y1 + 1) / 2 + (bottom - top) / 2 / this.scale, -FURTHEST, FURTHEST);
        this.keepPixelsApart();
    }

    /** The least that makes a block about a pixel or more. */
    shift() {
        const leastBlock = Math.max(0.75, Math.max(this.screen.width, this.screen.height) / (MAX_WINDOW_SIDE - 2));
        return Math.max(0, Math.ceil(Math.log2(leastBlock / this.scale)));
    }

    /**
     * The part of a grid that is on the screen, and at least one block.
     * @param {Box} grid
     * @returns {Window}
     */
    windowOnto([x0, y0, x1, y1]) {
        const shift = this.shift();
        const first = this.cellAt({ x: 0, y: 0 });
        const last = this.cellAt({ x: this.screen.width, y: this.screen.height });
        const blockOf = (/** @type {number} */ cell) => Math.floor(clamp(cell, -FURTHEST, FURTHEST) / 2 ** shift);
        const [left, right] = [first.x, last.x].map((x) => blockOf(clamp(x, x0, x1)));
        const [top, bottom] = [first.y, last.y].map((y) => blockOf(clamp(y, y0, y1)));
        return { left, top, columns: right - left + 1, rows: bottom - top + 1, shift };
    }
}
