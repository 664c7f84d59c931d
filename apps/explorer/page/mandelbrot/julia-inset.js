// A small picture of the Julia set for the point under the cursor.

import { imageOf } from "../colours.js";
import { context2d, element, find, setText } from "../dom.js";
import { complain } from "../notices.js";

/** @typedef {import("./view.js").View} View */

/** Enough for a picture this small, and a bound on the time that it takes. */
const ITERATIONS = 500;

export class JuliaInset {
    /** @param {import("../connection.js").Connection} connection */
    constructor(connection) {
        this.connection = connection;
        this.canvas = find("julia-picture", HTMLCanvasElement);
        /** @type {View | null} the latest that is yet to be asked for */
        this.wanted = null;
        this.isBusy = false;
    }

    hide() {
        this.wanted = null;
        element("julia-inset").hidden = true;
    }

    /**
     * The server gets one call at a time, so views that come meanwhile are skipped.
     * @param {View} view
     */
    async show(view) {
        element("julia-inset").hidden = false;
        this.wanted = view;
        if (this.isBusy) return;
        this.isBusy = true;
        while (this.wanted) {
            const next = this.wanted;
            this.wanted = null;
            await this.draw(next).catch((error) => complain(error, this));
        }
        this.isBusy = false;
    }

    /**
     * @private
     * @param {View} view
     */
    async draw(view) {
        const { width, height } = this.canvas;
        const values = { ...view, width, height, supersample: 2, iterations: ITERATIONS };
        await this.connection.call("mandelbrot/render", values, ({ head, body }) => {
            if (body.byteLength === 0) return;
            const pixels = new Uint32Array(body).map((colour) => colour | 0xff000000);
            context2d(this.canvas).putImageData(imageOf(pixels, width), 0, head.row);
        });
        const [re, im] = view.julia.split(",").map((part) => Number(part).toFixed(5));
        setText("julia-constant", `c = ${re}, ${im}`);
    }
}
