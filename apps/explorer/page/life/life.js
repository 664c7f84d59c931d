// The Life workload: its controls, and what they ask of the pattern on the server.

import { closeMenus } from "../controls.js";
import { addMenuItem, element, find, input, onClicks, onSubmit, press } from "../dom.js";
import { setGrouped, setOptionalText, setText } from "../dom.js";
import { download } from "../files.js";
import { rate, withCommas } from "../format.js";
import { ask, attempt, complain, inform, runTask, withdraw } from "../notices.js";
import { keep, kept } from "../session.js";
import { showAnalysis } from "./analysis.js";
import { Camera, boxOfGrid } from "./camera.js";
import { LifeDocument } from "./document.js";
import { watchDrawings } from "./drawings.js";
import { enableGridSize, readSoup, readUniverse, showUniverse } from "./forms.js";
import { Painter } from "./painter.js";
import { nameOfSpeed, Player, SPEEDS } from "./player.js";
import { Plot } from "./plot.js";
import { PATTERNS } from "./patterns.js";
import { emptySource, fileSource, menuSource, soupSource } from "./sources.js";
import { States } from "./states.js";

/**
 * @typedef {import("../gestures.js").Point} Point
 * @typedef {import("./sources.js").Source} Source
 */

const TOOLS = ["move", "draw", "erase"];
/** While it plays, figures that changed on every frame could not be read. */
const READOUT_MILLISECONDS = 100;

/**
 * The cells on a line, as x, y, x, y...
 * @param {Point} from
 * @param {Point} to
 */
function cellsBetween(from, to) {
    const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
    const along = (/** @type {number} */ part) => [from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part];
    return Array.from({ length: steps + 1 }, (_, i) => along(steps && i / steps).map(Math.round)).flat();
}

export class Life {
    /** @param {import("../connection.js").Connection} connection @param {import("../stage.js").Stage} stage */
    constructor(connection, stage) {
        this.connection = connection;
        this.stage = stage;
        this.camera = new Camera(stage);
        this.painter = new Painter(stage, this.camera);
        this.plot = new Plot();
        this.states = new States(() => this.setTool("draw", false));
        this.player = new Player(
            (generations) => this.frame(generations),
            () => this.showPlayer(),
        );
        this.document = new LifeDocument(connection);
        this.tool = "move";
        this.showsCursor = false;
        /** @type {{cells: number[], state: number, action: number} | null} a call that can still take more cells */
        this.unsent = null;
        this.strokeAction = 0;
        this.readoutAt = 0;
        const [undo, redo] = ["undo", "redo"].map((route) => () => attempt(() => this.travel(route)));
        /** @type {Record<string, () => unknown>} */
        this.keys = {
            " ": () => this.togglePlay(),
            "n": () => this.player.step(),
            "r": () => attempt(() => this.restart()),
            "z": undo,
            "y": redo,
            "Ctrl+z": undo,
            "Ctrl+y": redo,
            "Ctrl+Shift+z": redo,
            "f": () => this.fit(),
            "a": () => attempt(() => this.analyze()),
            "s": () => attempt(() => this.save()),
            "[": () => this.setSpeed(SPEEDS.indexOf(this.player.speed) - 1),
            "]": () => this.setSpeed(SPEEDS.indexOf(this.player.speed) + 1),
            "m": () => this.setTool("move", false),
            "d": () => this.setTool("draw", true),
            "e": () => this.setTool("erase", true),
            "Enter": () => this.isDrawing() && this.strokeMiddle(),
        };
        this.bindControls();
        this.player.enqueue(() => this.resume()).catch((error) => complain(error, attempt));
    }

    get state() {
        return this.document.state;
    }

    /** @param {URLSearchParams | null} values */
    enter(values) {
        this.player.isShown = true;
        this.stage.canvas.classList.toggle("drawing", this.isDrawing());
        const entry = history.state;
        const go = async () => {
            const { id } = this.document;
            const source = await this.document.goTo(values, entry);
            if (this.document.id !== id) this.player.play(source?.plays ?? false);
        };
        this.update(go, values ? "in place" : "now").catch((error) => complain(error, attempt));
    }

    leave() {
        this.player.isShown = false;
        withdraw(this.player);
        this.stage.canvas.classList.remove("drawing");
    }

    refresh() {
        if (this.player.isShown) requestAnimationFrame(() => this.draw());
        this.player.refresh();
    }

    isDrawing() {
        return this.tool !== "move";
    }

    keyStride() {
        if (!this.isDrawing() || this.camera.shift() > 0) return this.stage.height / 8;
        this.showsCursor = true;
        return this.camera.scale;
    }

    /**
     * @param {Point} from
     * @param {Point} to
     * @param {number} factor
     */
    move(from, to, factor) {
        this.camera.move(from, to, factor);
        this.refresh();
    }

    beginStroke() {
        this.document.action += 1;
        this.strokeAction = this.document.action;
    }

    /** @param {Point} from @param {Point} to */
    stroke(from, to) {
        this.showsCursor = false;
        if (this.camera.shift() > 0) {
            inform("Cells are too small to draw on here; zoom in");
            return;
        }
        const cells = cellsBetween(this.camera.cellAt(from), this.camera.cellAt(to));
        const state = this.tool === "draw" ? this.states.chosen : 0;
        if (this.unsent?.action === this.strokeAction && this.unsent.state === state) {
            this.unsent.cells.push(...cells);
            return;
        }
        const values = { cells, state, action: this.strokeAction };
        this.unsent = values;
        const send = async () => {
            if (this.unsent === values) this.unsent = null;
            inform(...(await this.connection.call("life/draw", values)).head.warnings);
        };
        attempt(() => this.player.enqueue(send));
    }

    /** @param {File} file */
    async open(file) {
        await this.start(await fileSource(file));
        this.setTool("move", false);
    }

    /**
     * After a reload the pattern is where it was, and the camera too.
     * @private
     */
    async resume() {
        await this.document.resume();
        const view = kept("life view");
        if (view?.id === this.document.id) {
            Object.assign(this.camera, view.camera);
            this.player.playing = view.playing;
            this.setSpeed(SPEEDS.indexOf(view.speed));
        }
        addEventListener("visibilitychange", () => {
            const [{ x, y, scale }, { playing, speed }] = [this.camera, this.player];
            keep("life view", { id: this.document.id, camera: { x, y, scale }, playing, speed });
        });
    }

    /**
     * Runs a call that may bring another pattern, rule or grid, after those before it, and shows what it has brought.
     * @private
     * @template T
     * @param {() => Promise<T>} call
     * @param {"now" | "in place"} when another pattern goes into the address
     */
    update(call, when = "in place") {
        return this.player.enqueue(async () => {
            const [{ id }, { suffix, generation }] = [this.document, this.state];
            const isKnown = this.painter.window !== null; // or else it was resumed, with its camera
            try {
                return await call();
            } finally {
                const isAnother = this.document.id !== id;
                if (isAnother) this.plot.clear();
                if (this.state.generation !== generation) this.plot.jumpTo(BigInt(this.state.generation));
                this.plot.add(BigInt(this.state.generation), BigInt(this.state.population));
                if (isAnother && this.player.isShown) setText("rate", "");
                if (isAnother || (isKnown && this.state.suffix !== suffix)) this.fitFresh();
                if (this.player.isShown) this.document.showInAddress(when);
                withdraw(this.player);
                inform(...this.document.notes.splice(0));
                if (!find("rule-menu", HTMLDetailsElement).open || isAnother) showUniverse(this.state);
            }
        });
    }

    /**
     * @private
     * @param {Source} source
     */
    start(source) {
        return this.update(async () => {
            await this.document.start(source);
            this.player.stop();
            this.player.play(source.plays);
        }, "now");
    }

    /** @private */
    restart() {
        this.player.stop();
        return this.update(async () => {
            await this.document.change("restart");
            this.plot.clear();
            this.fitFresh();
        });
    }

    /**
     * @private
     * @param {string} route undo or redo
     */
    travel(route) {
        this.player.stop();
        return this.update(() => this.document.change(route));
    }

    /** @private */
    togglePlay() {
        if (!this.player.playing) this.document.action += 1;
        this.player.play(!this.player.playing);
    }

    /** @private */
    strokeMiddle() {
        const middle = { x: this.stage.width / 2, y: this.stage.height / 2 };
        this.beginStroke();
        this.stroke(middle, middle);
        this.showsCursor = true;
    }

    /**
     * @private
     * @param {number} generations
     */
    async frame(generations) {
        const started = performance.now();
        const window = this.camera.windowOnto(boxOfGrid(this.state));
        if (generations > 0 && !this.player.playing) this.document.action += 1;
        const { action } = this.document;
        const exactly = !this.player.playing;
        const { head, body } = await this.connection.call("life/frame", { ...window, generations, action, exactly });
        this.document.state = head;
        this.document.noteOwnership(this.player.playing);
        this.painter.take(window, new Uint8Array(body), head.colours);
        this.plot.add(BigInt(head.generation), BigInt(head.population));
        this.states.show(head.rule, head.colours);
        if (!this.player.isShown) return;
        this.draw();
        this.stage.announceFrame();
        if (this.player.playing && started < this.readoutAt + READOUT_MILLISECONDS) return;
        this.readoutAt = started;
        this.showState();
        // On an infinite grid the cells that were computed are not a rectangle that could be counted.
        const area = head.width * head.height;
        const speed = rate(head.advanced * (area || 1), head.seconds, area ? "cells" : "generations");
        this.stage.showSpeed(performance.now() - started, head.advanced > 0 ? speed : undefined);
    }

    /** @private */
    draw() {
        const middle = this.camera.cellAt({ x: this.stage.width / 2, y: this.stage.height / 2 });
        if (this.player.isShown) this.painter.draw(boxOfGrid(this.state), this.showsCursor ? middle : null);
    }

    /** @private */
    showState() {
        const { rule, suffix, generation, population, isEdited, canUndo, canRedo } = this.state;
        const { name, comment, address } = this.document.label;
        setText("pattern-name", isEdited && !address.empty ? `${name}, edited` : name);
        setOptionalText("pattern-comment", isEdited ? "" : comment);
        find("undo", HTMLButtonElement).disabled = !canUndo;
        find("redo", HTMLButtonElement).disabled = !canRedo;
        setText("universe", rule + suffix);
        setGrouped("generation", withCommas(BigInt(generation)));
        setGrouped("population", withCommas(BigInt(population)));
        this.plot.draw();
    }

    /** @private */
    showPlayer() {
        element("play").setAttribute("aria-label", this.player.playing ? "Pause" : "Play");
        if (this.player.isShown) this.stage.setBusy(this.player.isBusy);
    }

    /**
     * The whole of a finite grid, else the pattern.
     * @private
     */
    fit() {
        const { width, height, box } = this.state;
        this.camera.fit(width && height ? boxOfGrid(this.state) : (box ?? [0, 0, 0, 0]));
        this.refresh();
    }

    /**
     * An empty grid is shown from close enough to draw on, however large it is.
     * @private
     */
    fitFresh() {
        this.showState(); // which may change how much the controls cover
        element("states").hidden = this.state.states <= 2;
        if (this.state.box) this.fit();
        else this.camera.fit([0, 0, 0, 0]);
    }

    /**
     * @private
     * @param {number} place in SPEEDS
     */
    setSpeed(place) {
        const speed = SPEEDS[place] ?? this.player.speed;
        const text = `${nameOfSpeed(speed)} gen/s`;
        this.player.speed = speed;
        input("speed").value = String(SPEEDS.indexOf(speed));
        input("speed").setAttribute("aria-valuetext", `${speed} generations a second`);
        setText("speed-text", text);
    }

    /**
     * Drawing pauses the pattern, or new cells would die under the pen.
     * @private
     * @param {string} tool
     * @param {boolean} byKey
     */
    setTool(tool, byKey) {
        this.tool = tool;
        this.showsCursor = byKey;
        if (byKey) this.stage.canvas.focus(); // or Enter would go to the menu that was used last
        press("tool", TOOLS, tool);
        this.stage.canvas.classList.toggle("drawing", this.isDrawing());
        this.player.play(this.player.playing && !this.isDrawing());
    }

    /** @private */
    async applyRule() {
        const rule = readUniverse(this.state);
        await this.update(async () => {
            const { wouldDelete, universe } = await this.document.change("rule", { rule });
            if (!wouldDelete) return;
            const cells = `${withCommas(wouldDelete)} of the ${withCommas(BigInt(this.state.population))} cells`;
            if (await ask(`Under ${universe} there is no place for ${cells}.`, "Delete them"))
                await this.document.change("rule", { rule, deleting: true });
        });
        closeMenus();
    }

    /**
     * Later calls wait until the answer has been read, since it is about the present cells.
     * @private
     */
    analyze() {
        this.player.stop();
        closeMenus();
        return this.update(async () => {
            const call = (/** @type {AbortSignal} */ signal) =>
                this.connection.call("life/analyze", {}, undefined, signal);
            const analysis = (await runTask("Running the pattern until it settles…", call, "Cancelled"))?.head;
            if (!analysis || !(await showAnalysis(analysis))) return;
            await this.document.advance(analysis.ahead);
            this.camera.fit(analysis.ash ?? this.state.box ?? [0, 0, 0, 0]);
        });
    }

    /** @private */
    async save() {
        const { head, body } = await this.player.enqueue(() => this.connection.call("life/rle"));
        download(`pattern.${head.format}`, body);
        inform(`Saved pattern.${head.format}`);
    }

    /** @private */
    bindControls() {
        const starting = (/** @type {() => Source} */ make) => () =>
            attempt(async () => {
                const source = make();
                await this.start(source);
                this.setTool(source.plays ? "move" : "draw", false);
                closeMenus();
            });
        watchDrawings(() => this.player.enqueue(() => this.connection.call("life/drawings")), starting);
        for (const entry of PATTERNS)
            addMenuItem(
                "patterns",
                entry.name,
                entry.note,
                starting(() => menuSource(entry)),
            );
        for (const tool of TOOLS) onClicks({ [`tool-${tool}`]: () => this.setTool(tool, false) });
        const { keys } = this;
        onClicks({ "play": keys[" "], "step": keys.n, "restart": keys.r, "fit": keys.f, "save-rle": keys.s });
        onClicks({ analyze: keys.a, undo: keys.z, redo: keys.y, clear: starting(emptySource) });
        onSubmit(
            "soup-form",
            starting(() => soupSource(readSoup(this.state.rule))),
        );
        onSubmit("rule-form", () => attempt(() => this.applyRule()));
        element("rule-menu").addEventListener("toggle", () => {
            if (!find("rule-menu", HTMLDetailsElement).open) showUniverse(this.state); // drops what was not applied
        });
        element("grid").addEventListener("change", enableGridSize);
        input("speed").max = String(SPEEDS.length - 1);
        input("speed").addEventListener("input", () => this.setSpeed(input("speed").valueAsNumber));
        this.setSpeed(SPEEDS.indexOf(this.player.speed));
    }
}
