// The canvas that fills the window, and the figures that are always shown beside it.

import { context2d, find, setText } from "./dom.js";
import { duration } from "./format.js";

/** The server's limits on a picture. */
const MAX_SIDE = 8192;
const MAX_PIXELS = 2 ** 24;
/** One row of controls with its margins. */
const LEAST_COVERED = 68;

export class Stage {
    /** @param {() => void} onResize */
    constructor(onResize) {
        this.canvas = find("stage", HTMLCanvasElement);
        this.context = context2d(this.canvas, { alpha: false });
        /** In CSS pixels, as all positions are. */
        this.width = 0;
        this.height = 0;
        this.measure();
        addEventListener("resize", () => {
            this.measure();
            onResize();
        });
    }

    /** @private */
    measure() {
        this.width = Math.max(this.canvas.clientWidth, 1);
        this.height = Math.max(this.canvas.clientHeight, 1);
        const ratio = Math.min(
            devicePixelRatio,
            MAX_SIDE / Math.max(this.width, this.height),
            Math.sqrt(MAX_PIXELS / (this.width * this.height)),
        );
        this.canvas.width = Math.max(Math.floor(this.width * ratio), 1);
        this.canvas.height = Math.max(Math.floor(this.height * ratio), 1);
    }

    /** The pixels that controls cover in the middle of the window, at its top and at its bottom. */
    covered() {
        const middle = this.width / 2;
        const boxes = (/** @type {string} */ selector) =>
            [...document.querySelectorAll(selector)]
                .map((control) => control.getBoundingClientRect())
                .filter(({ left, right }) => left < middle && middle < right);
        return {
            top: Math.max(LEAST_COVERED, ...boxes("header > *").map(({ bottom }) => bottom + 8)),
            bottom: Math.max(LEAST_COVERED, ...boxes("footer > *").map(({ top }) => this.height - top + 8)),
        };
    }

    /**
     * Whether the picture lags behind what was asked for.
     * @param {boolean} busy
     */
    setBusy(busy) {
        if (this.canvas.ariaBusy !== String(busy)) this.canvas.setAttribute("aria-busy", String(busy));
    }

    /** Says that a picture from the device is on the canvas, for whoever measures the page. */
    announceFrame() {
        this.canvas.dispatchEvent(new Event("frame"));
    }

    /** @param {number} milliseconds @param {string} [rate] left as it is without one */
    showSpeed(milliseconds, rate) {
        setText("frame-time", duration(milliseconds));
        if (rate !== undefined) setText("rate", rate);
    }
}
