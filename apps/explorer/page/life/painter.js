// Draws the latest window of cells where the camera now puts it.

import { blend, css, imageOf } from "../colours.js";
import { newCanvas } from "../dom.js";

/**
 * @typedef {import("./camera.js").Window} Window
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("../gestures.js").Point} Point
 */

// The colours of `lockstep life -o picture.png`.
const DEAD = 0x0a0e1a;
const ALIVE = 0xecf6ff;
/** A single cell stays visible however far the picture is shrunk. */
const DENSITIES = Uint32Array.from({ length: 256 }, (_, level) =>
    blend([DEAD, 0x268cc8, ALIVE], level === 0 ? 0 : 0.25 + 0.75 * Math.sqrt(level / 255)),
);
const LEAST_SCALE_FOR_LINES = 6;

/**
 * Blocks in the mean colours of their cells, which show the more the denser they are.
 * @param {Uint32Array} pixels
 * @param {Uint8Array} blocks a density for each pixel, and then red, green and blue for each
 * @param {number} background
 */
function paintMeans(pixels, blocks, background) {
    pixels.fill(blend([background], 0));
    for (let i = 0, at = pixels.length; i < pixels.length; i += 1, at += 3) {
        if (blocks[i] === 0) continue;
        const mean = (blocks[at] << 16) | (blocks[at + 1] << 8) | blocks[at + 2];
        pixels[i] = blend([background, mean], 0.5 + 0.5 * Math.sqrt(blocks[i] / 255));
    }
}

export class Painter {
    /** @param {import("../stage.js").Stage} stage @param {Camera} camera */
    constructor(stage, camera) {
        this.stage = stage;
        this.camera = camera;
        this.image = newCanvas(1, 1);
        this.pixels = new Uint32Array(1);
        /** @type {Window | null} */
        this.window = null;
        this.background = DEAD;
    }

    /**
     * @param {Window} window
     * @param {Uint8Array} blocks
     * @param {number[]} stateColours as 0xRRGGBB
     */
    take(window, blocks, stateColours) {
        const { canvas } = this.image;
        if (canvas.width !== window.columns || canvas.height !== window.rows) {
            Object.assign(canvas, { width: window.columns, height: window.rows });
            this.pixels = new Uint32Array(window.columns * window.rows);
        }
        const { pixels } = this;
        const colours = window.shift === 0 ? Uint32Array.from(stateColours, (rgb) => blend([rgb], 0)) : DENSITIES;
        const hasMeans = blocks.length > pixels.length;
        if (hasMeans) paintMeans(pixels, blocks, stateColours[0]);
        else for (let i = 0; i < blocks.length; i += 1) pixels[i] = colours[blocks[i]];
        this.image.putImageData(imageOf(pixels, window.columns), 0, 0);
        this.window = window;
        this.background = window.shift === 0 || hasMeans ? stateColours[0] : DEAD;
    }

    /** @param {import("./camera.js").Box} grid @param {Point | null} cursor a cell to outline */
    draw([x0, y0, x1, y1], cursor) {
        const { context, canvas, width, height } = this.stage;
        const { camera, window } = this;
        context.save();
        context.scale(canvas.width / width, canvas.height / height);
        const first = camera.pointOf(x0, y0);
        const last = camera.pointOf(x1 + 1, y1 + 1);
        const [left, top] = [Math.max(first.x, -2), Math.max(first.y, -2)];
        const [right, bottom] = [Math.min(last.x, width + 2), Math.min(last.y, height + 2)];
        const isVisible = left < right && top < bottom;
        context.fillStyle = "#030409";
        context.fillRect(0, 0, width, height);
        context.fillStyle = css(this.background);
        if (isVisible) context.fillRect(left, top, right - left, bottom - top);

        if (window) {
            const side = 2 ** window.shift;
            const corner = camera.pointOf(window.left * side, window.top * side);
            const block = side * camera.scale;
            context.imageSmoothingEnabled = block < 3 && !Number.isInteger(block);
            context.drawImage(this.image.canvas, corner.x, corner.y, window.columns * block, window.rows * block);
        }
        if (isVisible) {
            if (camera.scale >= LEAST_SCALE_FOR_LINES) this.drawLines(left, top, right, bottom);
            context.strokeStyle = "#34405f";
            context.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
        }
        if (cursor) {
            const { x, y } = camera.pointOf(cursor.x, cursor.y);
            context.strokeStyle = "#ffc247";
            context.lineWidth = 2;
            context.strokeRect(x, y, camera.scale, camera.scale);
        }
        context.restore();
    }

    /**
     * @private
     * @param {number} left
     * @param {number} top
     * @param {number} right
     * @param {number} bottom
     */
    drawLines(left, top, right, bottom) {
        const { context } = this.stage;
        const { camera } = this;
        const cell = camera.cellAt({ x: left, y: top });
        const start = camera.pointOf(cell.x + 1, cell.y + 1);
        context.fillStyle = "#121829";
        for (let x = start.x; x < right; x += camera.scale) context.fillRect(Math.round(x), top, 1, bottom - top);
        for (let y = start.y; y < bottom; y += camera.scale) context.fillRect(left, Math.round(y), right - left, 1);
    }
}
