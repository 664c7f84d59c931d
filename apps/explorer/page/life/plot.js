// The population over the latest frames.

import { context2d, find, setText } from "../dom.js";
import { brief, withCommas } from "../format.js";

const MOST_POINTS = 400;
/** In pixels, for the labels of the two axes. */
const LEFT = 40;
const BOTTOM = 13;

export class Plot {
    constructor() {
        const canvas = find("plot", HTMLCanvasElement);
        this.context = context2d(canvas);
        /** @type {{generation: bigint, population: bigint}[]} */
        this.points = [];
        /** @type {number | null} where the pointer is, in pixels from the left */
        this.pointer = null;
        const follow = (/** @type {PointerEvent} */ event) => {
            this.pointer = event.type === "pointerleave" ? null : event.offsetX;
            this.draw();
        };
        canvas.addEventListener("pointerdown", follow);
        canvas.addEventListener("pointermove", follow);
        canvas.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && follow(event));
    }

    clear() {
        this.points = [];
        this.pointer = null;
    }

    /**
     * For a generation that was not reached frame by frame: no line may join it to those before.
     * @param {bigint} generation
     */
    jumpTo(generation) {
        if (this.points.every((point) => point.generation < generation)) this.clear();
    }

    /**
     * After an edit or an undo, what came later is dropped.
     * @param {bigint} generation
     * @param {bigint} population
     */
    add(generation, population) {
        this.points = this.points.filter((point) => point.generation < generation).slice(1 - MOST_POINTS);
        this.points.push({ generation, population });
    }

    draw() {
        const { context, points } = this;
        const { canvas } = context;
        const [width, height] = [canvas.clientWidth, canvas.clientHeight];
        Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
        context.scale(devicePixelRatio, devicePixelRatio);
        if (points.length === 0) return;

        const [first, last] = [points[0].generation, points[points.length - 1].generation];
        const populations = points.map(({ population }) => Number(population));
        const most = Math.max(1, ...populations);
        const base = height - BOTTOM;
        const places = points.map(({ generation, population }) => ({
            x: LEFT + ((width - LEFT - 2) * Number(generation - first)) / Math.max(Number(last - first), 1),
            y: 2 + (base - 2) * (1 - Number(population) / most),
        }));
        this.drawAxes(width, base, most, first, last);

        context.beginPath();
        for (const { x, y } of places) context.lineTo(x, y);
        context.strokeStyle = "#ffc247";
        context.lineJoin = "round";
        context.stroke();
        context.lineTo(places[places.length - 1].x, base);
        context.lineTo(LEFT, base);
        context.fillStyle = "#ffc24726";
        context.fill();

        const { pointer } = this;
        if (pointer === null) {
            const counts = points.map(({ population }) => population).sort((a, b) => Number(a - b));
            const [least, greatest] = [counts[0], counts[counts.length - 1]].map(withCommas);
            const hasAll = last - first < points.length;
            const range = hasAll ? `From ${least} to ${greatest} cells` : `${least} to ${greatest} cells where counted`;
            setText("plot-readout", least === greatest ? "Population by generation" : range);
            return;
        }
        const distances = places.map(({ x }) => Math.abs(x - pointer));
        const nearest = distances.indexOf(Math.min(...distances));
        context.fillStyle = "#e9eef8";
        context.fillRect(places[nearest].x - 0.5, 0, 1, base);
        const { generation, population } = points[nearest];
        setText("plot-readout", `Generation ${withCommas(generation)}: ${withCommas(population)} cells`);
    }

    /**
     * @private
     * @param {number} width
     * @param {number} base the height at which the population is 0
     * @param {number} most the population at the top
     * @param {bigint} first generation
     * @param {bigint} last
     */
    drawAxes(width, base, most, first, last) {
        const { context } = this;
        context.fillStyle = "#ffffff38";
        context.fillRect(LEFT - 1, 0, 1, base);
        context.fillRect(LEFT - 1, base, width, 1);
        Object.assign(context, { fillStyle: "#9ba7c0", font: "10px Inter, system-ui, sans-serif", textAlign: "right" });
        const label = (/** @type {bigint} */ count) => (count < 1e9 ? withCommas(count) : brief(count));
        context.fillText(brief(most), LEFT - 5, 9);
        context.fillText("0", LEFT - 5, base + 1);
        if (last > first) context.fillText(label(last), width, base + BOTTOM - 1);
        context.textAlign = "left";
        context.fillText(label(first), LEFT, base + BOTTOM - 1);
    }
}
