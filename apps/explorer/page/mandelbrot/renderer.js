// Gets a view's picture from the server in passes, from coarse to sharp, and gives way to a newer view.

import { imageOf } from "../colours.js";
import { Refused, Superseded } from "../connection.js";
import { rate } from "../format.js";
import { complain, withdraw } from "../notices.js";
import { Layer, Layers } from "./layers.js";
import { samplesOf } from "./view.js";
import { idleMap, iterationMap, showLegend } from "./work-map.js";

/**
 * @typedef {import("./view.js").View} View
 * @typedef {object} Totals
 * @property {string} precision
 * @property {number} iterations the limit that was used
 * @property {number} total
 * @property {number} seconds
 * @property {boolean} recoloured whether it was coloured from samples that the server had
 * @property {boolean} kept whether the server has them now
 * @property {number[]} matrix
 * @property {number[] | null} group the pixels that wait for each other, where they form a rectangle
 * @property {string[]} warnings
 * @typedef {object} Listener
 * @property {(totals: Totals, isFull: boolean) => void} onPicture
 * @property {(view: View) => void} onDrawn
 * @property {() => Promise<boolean>} recover is asked when a view is refused, and says whether it has dealt with that
 */

/** How long a preview may hold a newer view up. If each event cancelled it, a drag would never get a picture. */
const PREVIEW_GRACE_MILLISECONDS = 200;
/** A full pass waits this long after a gesture, since the next event would have to wait for its launch to end. */
const QUIET_MILLISECONDS = 40;
const PREVIEW_SECONDS = 0.025;

const sleep = (/** @type {number} */ milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export class Renderer {
    /**
     * @param {import("../connection.js").Connection} connection
     * @param {import("../stage.js").Stage} stage
     * @param {Listener} listener
     */
    constructor(connection, stage, listener) {
        this.connection = connection;
        this.stage = stage;
        this.listener = listener;
        this.layers = new Layers();
        /** @type {import("./view.js").Matrix} */
        this.matrix = [1, 0, 0, 1];
        /** @type {View | null} null while another workload is shown */
        this.wanted = null;
        this.wantedAt = 0;
        /** The server cancels any call with a lower number than the last that it has seen. */
        this.number = 0;
        /** @type {Promise<unknown> | null} */
        this.grace = null;
        /** What a full picture of the latest view took, or would take. */
        this.fullSeconds = 0;
        this.drawIsDue = false;
        /** Names the samples that the server has. */
        this.kept = "";
    }

    /** @param {View} view */
    show(view) {
        this.wanted = { ...view }; // a new object even for the same view, which tells the passes of the old one to end
        this.wantedAt = performance.now();
        this.stage.setBusy(true);
        this.drawSoon();
        showLegend(null);
        if (!this.grace) this.start();
    }

    stop() {
        this.wanted = null;
        this.number += 1;
        withdraw(this);
        this.connection.call("mandelbrot/stop", { view: this.number }).catch(() => {});
    }

    /** @private */
    draw() {
        this.drawIsDue = false;
        if (this.wanted) this.layers.draw(this.stage.context, this.wanted, this.matrix);
    }

    /** @private */
    drawSoon() {
        if (!this.drawIsDue) requestAnimationFrame(() => this.drawIsDue && this.draw());
        this.drawIsDue = true;
    }

    /**
     * @private
     * @param {View} view
     */
    samplesName(view) {
        return [samplesOf(view), this.stage.canvas.width, this.stage.canvas.height, this.connection.device].join();
    }

    /** @private */
    async start() {
        const view = this.wanted;
        if (!view) return;
        this.number += 1;
        const divisor = [4, 8].find((d) => this.fullSeconds / d ** 2 < PREVIEW_SECONDS) ?? 16;
        const onlyColours = this.kept === this.samplesName(view);
        const preview = onlyColours ? this.pass(view, 1, view.supersample) : this.pass(view, divisor);
        this.grace = Promise.race([preview.catch(() => {}), sleep(PREVIEW_GRACE_MILLISECONDS)]).then(() => {
            this.grace = null;
            if (this.wanted !== view) this.start();
        });
        try {
            await preview;
            if (!onlyColours) await this.sharpen(view, divisor);
        } catch (error) {
            if (error instanceof Superseded || this.wanted !== view) return;
            if (error instanceof Refused && (await this.listener.recover().catch(() => false))) return;
            if (this.wanted === view) complain(error, this);
        }
        if (this.wanted === view) this.stage.setBusy(false);
    }

    /**
     * @private
     * @param {View} view
     * @param {number} previewDivisor
     */
    async sharpen(view, previewDivisor) {
        const quietIn = this.wantedAt + QUIET_MILLISECONDS - performance.now();
        if (quietIn > 0) await sleep(quietIn);
        for (let divisor = previewDivisor; divisor > 1 && this.wanted === view;) {
            divisor = divisor > 4 && this.fullSeconds > 0.5 ? 4 : divisor > 2 && this.fullSeconds > 2 ? 2 : 1;
            await this.pass(view, divisor);
        }
        if (this.wanted === view && view.supersample > 1 && view.map === "none") {
            await this.pass(view, 1, view.supersample);
        }
    }

    /**
     * @private
     * @param {View} view
     * @param {number} divisor of the picture's sides
     */
    async pass(view, divisor, supersample = 1) {
        const { number } = this;
        const height = Math.ceil(this.stage.canvas.height / divisor);
        const width = Math.ceil((this.stage.canvas.width * height) / this.stage.canvas.height);
        const layer = new Layer(view, width, height);
        const counts = view.map === "none" ? null : { values: new Uint32Array(width * height), width, height };
        const keep = divisor === 1 && supersample === view.supersample && !counts;
        const samples = this.samplesName(view);
        if (keep && this.kept !== samples) this.kept = "";
        const values = { ...view, supersample, width, height, counts: counts !== null, keep, view: number };

        const reply = await this.connection.call("mandelbrot/render", values, ({ head, body }) => {
            if (body.byteLength === 0 || number !== this.number) return;
            const words = new Uint32Array(body);
            if (counts) {
                for (let row = 0; row < head.rows; row += 1) {
                    counts.values.set(
                        words.subarray(row * width, row * width + width),
                        (head.row + row) * width,
                    );
                }
                return;
            }
            for (let i = 0; i < words.length; i += 1) words[i] |= 0xff000000;
            layer.context.putImageData(imageOf(words, width), 0, head.row);
            this.layers.add(layer);
            // On a quick pass, drawing each band would take the processor from the device for no gain.
            if (this.fullSeconds > 0.3 || performance.now() > this.wantedAt + 300) this.drawSoon();
        });
        if (number !== this.number) throw new Superseded();

        /** @type {Totals} */
        const totals = reply.head;
        if (counts) {
            const map = view.map === "idle" ? idleMap(counts, totals.group) : iterationMap(counts);
            layer.context.putImageData(imageOf(map.pixels, width), 0, 0);
            if (divisor === 1 && this.wanted === view) showLegend(map.legend);
        }
        if (keep && totals.kept) this.kept = samples;
        if (supersample === 1 && !totals.recoloured) this.fullSeconds = totals.seconds * divisor ** 2;
        this.matrix = totals.matrix;
        this.layers.finish(layer, divisor > 1);
        this.draw();
        this.stage.announceFrame();
        withdraw(this);
        this.listener.onDrawn(view);
        // On a slow view a preview gives the figures too, or those of the last place would stay up for long.
        if ((divisor === 1 || this.fullSeconds > 1) && this.wanted === view) {
            const speed = counts
                ? rate(totals.total, totals.seconds, "iterations")
                : rate(width * height, totals.seconds, "pixels");
            this.stage.showSpeed(performance.now() - this.wantedAt, speed);
            this.listener.onPicture(totals, divisor === 1);
        }
    }
}
