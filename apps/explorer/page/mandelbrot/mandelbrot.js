// The Mandelbrot workload: its controls, and the view that they change.

import { writeAddress } from "../address.js";
import { Refused } from "../connection.js";
import { addMenuItem, element, input, onClicks, press, select, setText } from "../dom.js";
import { download } from "../files.js";
import { withCommas } from "../format.js";
import { attempt, cancelTask, complain, inform, runTask } from "../notices.js";
import { commandFor } from "./command.js";
import { MAX_ITERATIONS, readCycle, readIterations, showView, typedNumber } from "./forms.js";
import { JuliaInset } from "./julia-inset.js";
import { PLACES } from "./places.js";
import { Renderer } from "./renderer.js";
import { addControls } from "./settings.js";
import { HOME, MAPS, adoptSettings, asOrigin, atOrigin, fromAddress, mended, moved } from "./view.js";
import { toAddress, wholeSet } from "./view.js";

/**
 * @typedef {import("./view.js").View} View
 * @typedef {import("../gestures.js").Point} Point
 */

const PALETTE_FILE = /\.(kfp|map|ugr)$/i;
/** What a click on the picture does. */
const TOOLS = ["none", "minibrot", "julia"];
const MISSED = "there is no minibrot near that spot; click on a thin filament just outside the black";

/** @param {readonly string[]} list @param {string} item */
const after = (list, item) => list[(list.indexOf(item) + 1) % list.length];

export class Mandelbrot {
    /** @param {import("../connection.js").Connection} connection @param {import("../stage.js").Stage} stage */
    constructor(connection, stage) {
        adoptSettings(connection.greeting.settings);
        this.connection = connection;
        this.stage = stage;
        this.renderer = new Renderer(connection, stage, {
            onPicture: (totals, isFull) => this.showTotals(totals, isFull),
            onDrawn: (view) => (this.good = view),
            recover: () => this.recover(),
        });
        this.view = this.wholeSet(HOME);
        /** The latest view that could be drawn. */
        this.good = this.view;
        this.isShown = false;
        this.limitUsed = 1000;
        /** @type {View | null} the view that used that limit */
        this.finished = null;
        this.warned = "";
        this.tool = "none";
        this.inset = new JuliaInset(connection);
        /** The slider that made the latest step of the history, which its further moves then change. */
        this.slider = "";
        /** @type {Record<string, () => unknown>} */
        this.keys = {
            "f": () => this.change(this.wholeSet(this.view)),
            "m": () => this.toggleTool("minibrot"),
            "j": () => this.toggleTool("julia"),
            "s": () => attempt(() => this.save("png")),
            "c": () => attempt(() => this.copyCommand()),
            "p": () => this.change(this.withPalette(after(this.palettes(), this.view.palette))),
            "Enter": () => this.click({ x: stage.width / 2, y: stage.height / 2 }, false),
            "w": () => this.change({ map: after(MAPS, this.view.map) }),
            "[": () => this.scaleIterations(1 / 2),
            "]": () => this.scaleIterations(2),
        };
        this.bindControls();
    }

    /** @param {URLSearchParams | null} values */
    enter(values) {
        this.isShown = true;
        if (values) {
            const { view, faults } = fromAddress(values, this.wholeSet(HOME), this.good);
            this.view = view;
            if (faults.length > 0) complain(faults.join("\n"), attempt);
        }
        this.change({}, values ? "in place" : "now");
    }

    leave() {
        this.isShown = false;
        this.setTool("none");
        cancelTask();
        this.renderer.stop();
    }

    leaveTool() {
        this.setTool("none");
    }

    refresh() {
        cancelTask(); // a picture that is being saved would keep this view waiting
        showView(this.view, this.connection.greeting.formulas, this.stage.canvas);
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
        this.change(this.movedView(from, to, factor), "once settled");
    }

    /** @param {Point} at */
    hover(at) {
        if (this.tool === "julia") this.inset.show(this.juliaAt(at));
    }

    /** @param {Point} at @param {boolean} withShift */
    click(at, withShift) {
        const { tool } = this;
        this.setTool("none");
        if (tool === "minibrot") attempt(() => this.locate(at, withShift ? 3 / 4 : 1));
        if (tool === "julia") this.change(this.juliaAt(at));
    }

    /** @param {File} file */
    async open(file) {
        // A picture that is still being computed would keep the file waiting for its turn.
        cancelTask();
        this.renderer.stop();
        try {
            const isPalette = PALETTE_FILE.test(file.name);
            const { head } = await this.connection.upload(isPalette ? "mandelbrot/palette" : "mandelbrot/open", file);
            const cycle = this.view.transfer === HOME.transfer ? this.view.cycle : 0;
            if (isPalette) this.view = { ...this.view, cycle, ...head.changes };
            else this.view = { ...HOME, ...head.location, file: file.name };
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
        this.slider = "";
        if (!this.isShown) return;
        writeAddress("mandelbrot", toAddress(this.view), when);
        this.refresh();
    }

    /**
     * @private
     * @param {Point} from
     * @param {Point | null} to null for the middle
     * @param {number} factor
     */
    movedView(from, to, factor) {
        const { width, height } = this.stage;
        const centred = (/** @type {Point} */ { x, y }) => ({
            x: (x - width / 2) / height,
            y: (height / 2 - y) / height,
        });
        const target = to ? centred(to) : { x: 0, y: 0 };
        return { ...moved(this.view, this.renderer.matrix, centred(from), target, factor), file: "" };
    }

    /**
     * @private
     * @param {string} tool
     */
    setTool(tool) {
        this.tool = tool;
        press("click", TOOLS.slice(1), tool);
        this.stage.canvas.classList.toggle("drawing", tool !== "none");
        this.inset.hide();
    }

    /**
     * In a Julia set, either tool first leads back to the set that its constant is from.
     * @private
     * @param {string} tool
     */
    toggleTool(tool) {
        if (this.view.julia !== "none") this.leaveJulia();
        this.setTool(this.tool === tool ? "none" : tool);
        this.stage.canvas.focus(); // or Enter would go to the menu that was used last
        if (this.tool === "minibrot") inform("Click near the set's edge; with Shift, stop at 3/4 of the depth");
        this.hover({ x: this.stage.width / 2, y: this.stage.height / 2 });
    }

    /** @private */
    leaveJulia() {
        this.change(this.view.origin ? atOrigin(this.view) : this.wholeSet({ ...this.view, julia: "none" }));
    }

    /**
     * @private
     * @param {string} name
     * @param {number} value
     */
    slide(name, value) {
        this.change({ [name]: value }, this.slider === name ? "in place" : "now");
        this.slider = name;
    }

    /**
     * The classic palette does not go round, and so follows only the count.
     * @private
     * @param {string} palette
     */
    withPalette(palette) {
        const isCount = palette === "classic" && this.view.transfer !== HOME.transfer;
        return isCount ? { palette, transfer: HOME.transfer, cycle: 0 } : { palette };
    }

    /**
     * @private
     * @param {Point} at
     */
    juliaAt(at) {
        const { re, im } = this.movedView(at, null, 1);
        const origin = asOrigin(this.view);
        return this.wholeSet({ ...this.view, julia: `${re},${im}`, origin, map: "none" });
    }

    /**
     * @private
     * @param {Point} at
     * @param {number} depth
     */
    async locate(at, depth) {
        const [width, height] = [this.stage.width, this.stage.height];
        const values = { ...this.view, ...at, width, height, depth };
        this.renderer.stop(); // a picture that is still being computed would keep the search waiting
        let reply = null;
        try {
            reply = await runTask(
                "Finding the minibrot…",
                (signal) => this.connection.call("mandelbrot/locate", values, undefined, signal),
                "Cancelled the search",
            );
            if (reply && !reply.head.location) throw new Error(MISSED);
        } finally {
            const { location, period } = reply?.head ?? {};
            const limit = this.view.iterations === 0 ? { iterations: 0 } : {};
            this.change(location ? { ...location, ...limit, file: `Period ${withCommas(period)}` } : {});
        }
    }

    /**
     * Why a view cannot be drawn, or null if it can.
     * @private
     * @param {View} view
     */
    async faultIn(view) {
        const { width, height } = this.stage.canvas;
        try {
            await this.connection.call("mandelbrot/check", { ...view, width, height, device: this.connection.device });
            return null;
        } catch (error) {
            if (error instanceof Refused) return error;
            throw error;
        }
    }

    /**
     * Takes what the user has typed or chosen, unless it cannot be drawn.
     * @private
     * @param {() => Partial<View>} read
     */
    async propose(read) {
        this.stage.setBusy(true);
        try {
            const changes = read();
            const fault = await this.faultIn({ ...this.view, ...changes });
            if (fault) throw fault;
            this.view = { ...this.view, ...changes };
        } finally {
            this.change({});
        }
    }

    /**
     * After a view was refused, goes on with the last good values in place of the wrong ones.
     * @private
     * @returns {Promise<boolean>} false if the view is not at fault
     */
    async recover() {
        const refused = this.view;
        const fault = await this.faultIn(refused);
        if (!fault) return false;
        const view = await mended(refused, this.good, async (tried) => !(await this.faultIn(tried)));
        if (this.view !== refused) return true;
        this.change(view, "in place");
        complain(fault, attempt);
        return true;
    }

    /**
     * @private
     * @param {View} view
     */
    wholeSet(view) {
        return wholeSet(view, this.stage.width / this.stage.height);
    }

    /**
     * @private
     * @param {(typeof PLACES)[number]} place
     */
    visit(place) {
        const { formula, power, julia, origin } = HOME;
        const whole = this.wholeSet({ ...this.view, formula, power, julia, origin });
        this.change(place === PLACES[0] ? whole : { ...whole, re: place.re, im: place.im, zoom: place.zoom });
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
    bindControls() {
        for (const place of PLACES) {
            addMenuItem("places", place.name, place === PLACES[0] ? "" : `× ${place.zoom}`, () => this.visit(place));
        }
        for (const map of MAPS) onClicks({ [`map-${map}`]: () => this.change({ map }) });
        onClicks({
            "save-png": this.keys.s,
            "save-kfr": () => attempt(() => this.save("kfr")),
            "copy-command": this.keys.c,
            "click-minibrot": this.keys.m,
            "click-julia": this.keys.j,
            "leave-julia": () => this.leaveJulia(),
        });
        const optionsFor = (/** @type {string[]} */ names) => names.map((name) => new Option(name, name));
        select("palette").append(...optionsFor(this.palettes()), new Option("the file's own", ""));
        select("formula").append(...optionsFor(this.connection.greeting.formulas), new Option("the file's hybrid", ""));
        const onChange = (/** @type {string} */ id, /** @type {() => Partial<View>} */ read) =>
            element(id).addEventListener("change", () => attempt(() => this.propose(read)));
        for (const id of ["coloring", "precision"]) onChange(id, () => ({ [id]: select(id).value }));
        select("transfer").append(...optionsFor(this.connection.greeting.transfers));
        onChange("transfer", () => ({ transfer: select("transfer").value, cycle: 0 }));
        onChange("palette", () => this.withPalette(select("palette").value));
        onChange("supersample", () => ({ supersample: Number(select("supersample").value) }));
        element("phase").addEventListener("change", () => this.slide("phase", input("phase").valueAsNumber));
        addControls(
            (changes) => attempt(() => this.propose(() => changes)),
            (name, value) => this.slide(name, value),
        );
        onChange("formula", () => this.wholeSet({ ...this.view, formula: select("formula").value }));
        onChange("power", () => this.wholeSet({ ...this.view, power: typedNumber("power") }));
        onChange("cycle", readCycle);
        onChange("iterations", readIterations);
    }

    /**
     * @private
     * @param {import("./renderer.js").Totals} totals
     * @param {boolean} isFull
     */
    showTotals({ iterations, precision, warnings }, isFull) {
        this.limitUsed = iterations;
        this.finished = isFull ? this.view : null;
        const kind = this.view.iterations === 0 ? "automatic" : "fixed";
        setText("arithmetic", `${withCommas(iterations)} iterations, ${kind} · ${precision}\u00a0precision`);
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
        // Other programs have no automatic limit, so a file also holds the one that this view came to.
        const values = { ...this.view, limit: this.finished === this.view ? this.limitUsed : null, width, height };
        const reply = await runTask(`Preparing ${name}…`, (signal) =>
            this.connection.call(`mandelbrot/${format}`, values, undefined, signal),
        );
        if (!reply) return;
        download(name, reply.body);
        const hasMap = format === "png" && values.map !== "none";
        inform(`Saved ${name}${hasMap ? ": the picture, and not its work map" : ""}`);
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
