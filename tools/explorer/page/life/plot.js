// The population over the latest frames.

import { context2d, find } from "../dom.js";

const MOST_POINTS = 400;

export class Plot {
    constructor() {
        this.context = context2d(find("plot", HTMLCanvasElement));
        /** @type {{generation: bigint, population: number}[]} */
        this.points = [];
    }

    clear() {
        this.points = [];
    }

    /** @param {bigint} generation @param {number} population */
    add(generation, population) {
        if (this.points[this.points.length - 1]?.generation === generation) this.points.pop();
        this.points.push({ generation, population });
        if (this.points.length > MOST_POINTS) this.points.shift();
    }

    draw() {
        const { context, points } = this;
        const { canvas } = context;
        const [width, height] = [canvas.clientWidth, canvas.clientHeight];
        Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
        context.scale(devicePixelRatio, devicePixelRatio);
        context.fillStyle = "#ffffff1c";
        context.fillRect(0, height - 1, width, 1);
        if (points.length < 2) return;

        const start = points[0].generation;
        const span = Number(points[points.length - 1].generation - start);
        const most = Math.max(1, ...points.map(({ population }) => population));
        context.beginPath();
        for (const { generation, population } of points) {
            context.lineTo((width * Number(generation - start)) / span, 1 + (height - 2) * (1 - population / most));
        }
        context.strokeStyle = "#ffc247";
        context.lineJoin = "round";
        context.stroke();
        context.lineTo(width, height);
        context.lineTo(0, height);
        context.fillStyle = "#ffc24726";
        context.fill();
    }
}
