// The Mandelbrot workload: its controls, and the view that they change.

import { writeAddress } from "../address.js";
import { addMenuItem, element, find, input, onClicks, press, select, setOptionalText, setText } from "../dom.js";
import { download } from "../files.js";
import { withCommas } from "../format.js";
import { attempt, cancelTask, complain, inform, runTask } from "../notices.js";
import { commandFor } from "./command.js";
import { PLACES } from "./places.js";
import { Renderer } from "./renderer.js";
import { HOME, depthOf, fromAddress, moved, toAddress, zoomText } from "./view.js";

/**
 * @typedef {import("./view.js").View} View
 * @typedef {import("../gestures.js").Point} Point
 */

const MAPS = ["none", "iterations", "idle"];
const MAX_ITERATIONS = 2e9;

/** @param {readonly string[]} list @param {string} item */
const after = (list, item) => list[(list.indexOf(item) + 1) % list.length];

/**
 * The last digits are kept, because they are the ones that change.
 * @param {string} number
 */
const shortened = (number) => (number.length > 22 ? `${number.slice(0, 11)}…${number.slice(-9)}` : number);

/**
 * Separators may only group thousands, so that 1,5 is not taken for 15.
 * @param {string} id
 */
function typedNumber(id) {
    const text = input(id).value.trim();
    return Number(/^[1-9]\d{0,2}([,_\s]\d{3})+(\.\d*)?$/.test(text) ? text.replace(/[,_\s]/g, "") : text);
}

export class Mandelbrot {
    /** @param {import("../connection.js").Connection} connection @param {import("../stage.js").Stage} stage */
    constructor(connection, stage) {
        this.connection = connection;
        this.stage = stage;
        this.renderer = new Renderer(connection, stage, (totals, isFull) => this.showTotals(totals, isFull));
        this.view = { ...HOME, zoom: this.wholeSetZoom() };
        this.isShown = false;
        this.limitUsed = 1000;
        /** @type {View | null} the view that used that limit */
        this.finished = null;
        this.warned = "";
        /** @type {Record<string, () => unknown>} */
        this.keys = {
            "f": () => this.visit(PLACES[0]),
            "s": () => attempt(() => this.save("png")),
            "c": () => attempt(() => this.copyCommand()),
            "p": () => this.change({ palette: after(this.palettes(), this.view.palette) }),
            "w": () => this.change({ map: after(MAPS, this.view.map) }),
            "[": () => this.scaleIterations(1 / 2),
            "]": () => this.scaleIterations(2),
        };
        this.bindControls();
    }

    /** @param {URLSearchParams | null} values */
    enter(values) {
        this.isShown = true;
        try {
            if (values) this.view = fromAddress(values, { ...HOME, zoom: this.wholeSetZoom() });
        } catch (error) {
            complain(error);
        }
        this.change({}, values ? "in place" : "now");
    }

    leave() {
        this.isShown = false;
        cancelTask();
        this.renderer.stop();
    }

    refresh() {
        cancelTask(); // a picture that is being saved would keep this view waiting
        this.showView();
        this.renderer.show(this.view);
    }

    isDrawing() {
        return false;
    }

    keyStride() {
        return this.stage.height / 8;
    }

    /**
     * @param {Point} from
     * @param {Point} to
     * @param {number} factor
     */
    move(from, to, factor) {
        const { width, height } = this.stage;
        const centred = (/** @type {Point} */ { x, y }) => ({
            x: (x - width / 2) / height,
            y: (height / 2 - y) / height,
        });
        this.change(moved(this.view, this.renderer.matrix, centred(from), centred(to), factor), "once settled");
    }

    /** @param {File} file */
    async open(file) {
        // A picture that is still being computed would keep the file waiting for its turn.
        cancelTask();
        this.renderer.stop();
        try {
            const { head } = await this.connection.upload("mandelbrot/open", file);
            this.view = { ...HOME, ...head.location, file: file.name };
            inform(...head.warnings);
        } finally {
            this.change({});
        }
    }

    /**
     * @private
     * @param {Partial<View>} changes
     * @param {Parameters<typeof writeAddress>[2]} when
     */
    change(changes, when = "now") {
        this.view = { ...this.view, ...changes };
        if (!this.isShown) return;
        writeAddress("mandelbrot", toAddress(this.view), when);
        this.refresh();
    }

    /**
     * A narrow window needs less zoom to hold the set's width.
     * @private
     */
    wholeSetZoom() {
        return zoomText(Math.log10(Math.min(Number(HOME.zoom), (1.3 * this.stage.width) / this.stage.height)), 2);
    }

    /**
     * Only the colouring and the work map are kept.
     * @private
     * @param {(typeof PLACES)[number]} place
     */
    visit(place) {
        const { palette, coloring, shading, supersample, map } = this.view;
        const zoom = place === PLACES[0] ? this.wholeSetZoom() : place.zoom;
        const kept = { palette: palette || HOME.palette, coloring, shading, supersample, map };
        this.change({ ...HOME, ...kept, re: place.re, im: place.im, zoom });
    }

    /** @private */
    palettes() {
        return [...this.connection.greeting.palettes, ...(this.view.colours ? [""] : [])];
    }

    /**
     * @private
     * @param {number} factor
     */
    scaleIterations(factor) {
        const scaled = Math.ceil((this.view.iterations || this.limitUsed) * factor);
        this.change({ iterations: Math.min(scaled, MAX_ITERATIONS) });
    }

    /** @private */
    readIterations() {
        const iterations = typedNumber("iterations");
        if (!Number.isInteger(iterations) || iterations < 0 || iterations > MAX_ITERATIONS) {
            throw new Error(
                `the iterations are a whole number up to ${withCommas(MAX_ITERATIONS)}, or empty for automatic`,
            );
        }
        this.change({ iterations });
    }

    /** @private */
    readCycle() {
        const cycle = typedNumber("cycle");
        if (!(cycle >= 0 && cycle < Infinity)) {
            throw new Error("the cycle is a positive number such as 1.5, or empty to fit it");
        }
        this.change({ cycle });
    }

    /** @private */
    bindControls() {
        for (const place of PLACES) {
            addMenuItem("places", place.name, place === PLACES[0] ? "F" : `× ${place.zoom}`, () => this.visit(place));
        }
        for (const map of MAPS) onClicks({ [`map-${map}`]: () => this.change({ map }) });
        onClicks({
            "save-png": this.keys.s,
            "save-kfr": () => attempt(() => this.save("kfr")),
            "copy-command": this.keys.c,
        });
        select("palette").append(...this.palettes().map((name) => new Option(name)), new Option("the file's own", ""));
        const onChange = (/** @type {string} */ id, /** @type {() => void} */ action) =>
            element(id).addEventListener("change", () => attempt(action));
        for (const id of ["palette", "coloring", "precision"])
            onChange(id, () => this.change({ [id]: select(id).value }));
        onChange("supersample", () => this.change({ supersample: Number(select("supersample").value) }));
        onChange("shading", () => this.change({ shading: input("shading").checked }));
        onChange("cycle", () => this.readCycle());
        onChange("iterations", () => this.readIterations());
    }

    /** @private */
    showView() {
        const { view } = this;
        setOptionalText("location-name", view.file);
        setText("zoom", zoomText(depthOf(view), 3));
        setText("re", shortened(view.re));
        setText("im", shortened(view.im));
        press("map", MAPS, view.map);
        const palettes = select("palette");
        palettes.options[palettes.length - 1].hidden = view.colours === "";
        palettes.value = view.palette;
        select("coloring").value = view.coloring;
        select("precision").value = view.precision;
        select("supersample").value = String(view.supersample);
        input("shading").checked = view.shading;
        input("cycle").value = view.cycle ? String(view.cycle) : "";
        input("cycle").disabled = view.palette === "classic";
        input("iterations").value = view.iterations ? String(view.iterations) : "";
        find("command", HTMLTextAreaElement).value = commandFor(view, this.stage.canvas);
    }

    /**
     * @private
     * @param {import("./renderer.js").Totals} totals
     * @param {boolean} isFull
     */
    showTotals({ iterations, precision, warnings }, isFull) {
        this.limitUsed = iterations;
        this.finished = isFull ? this.view : null;
        setText("arithmetic", `${withCommas(iterations)} iterations · ${precision} precision`);
        if (warnings.join() !== this.warned) inform(...warnings);
        this.warned = warnings.join();
    }

    /**
     * @private
     * @param {"png" | "kfr"} format
     */
    async save(format) {
        const { width, height } = this.stage.canvas;
        const name = `mandelbrot.${format}`;
        // Other programs have no automatic limit, so a file holds the one that this view came to, once that is known.
        const iterations = this.view.iterations || (this.finished === this.view ? this.limitUsed : 0);
        const values = { ...this.view, iterations, width, height };
        const reply = await runTask(`Preparing ${name}…`, (signal) =>
            this.connection.call(`mandelbrot/${format}`, values, undefined, signal),
        );
        if (!reply) return;
        download(name, reply.body);
        inform(`Saved ${name}`);
    }

    /** @private */
    async copyCommand() {
        const refused = new Error("the browser keeps its clipboard closed; the command is in the File menu");
        await navigator.clipboard
            .writeText(commandFor(this.view, this.stage.canvas))
            .catch(() => Promise.reject(refused));
        inform("Copied the command");
    }
}
