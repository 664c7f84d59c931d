// The Life workload: its controls, and what they ask of the pattern on the server.

import { writeAddress } from "../address.js";
import { closeMenus } from "../controls.js";
import { addMenuItem, element, input, onClicks, onSubmit, press, setOptionalText, setText } from "../dom.js";
import { download } from "../files.js";
import { rate, withCommas } from "../format.js";
import { attempt, inform } from "../notices.js";
import { Camera, boxOfGrid } from "./camera.js";
import { enableGridSize, readSoup, readUniverse, showUniverse } from "./forms.js";
import { Painter } from "./painter.js";
import { Player, SPEEDS } from "./player.js";
import { Plot } from "./plot.js";
import { PATTERNS } from "./patterns.js";
import { addressedSource, emptySource, fileSource, menuSource, soupSource } from "./sources.js";

/**
 * @typedef {import("../gestures.js").Point} Point
 * @typedef {import("./sources.js").Source} Source
 * @typedef {object} Census
 * @property {string} generation
 * @property {number} population
 * @property {number[] | null} box
 * @property {number} states
 * @typedef {Census & import("./forms.js").Universe} State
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
        this.player = new Player(
            (generations) => this.frame(generations),
            () => this.showPlayer(),
        );
        /** @type {State} */
        this.state = {
            generation: "0",
            population: 0,
            box: null,
            states: 2,
            rule: "B3/S23",
            suffix: "",
            width: 0,
            height: 0,
        };
        /** @type {Source | null} */
        this.source = null;
        /** @type {number | null} tags the history's entries while the pattern is not the one that its address names */
        this.ownTag = null;
        this.tool = "move";
        this.showsCursor = false;
        /** @type {{cells: number[], state: number} | null} a call that has yet to start, and can take more cells */
        this.unsent = null;
        this.readoutAt = 0;
        /** @type {Record<string, () => unknown>} */
        this.keys = {
            " ": () => this.player.play(!this.player.playing),
            "n": () => this.player.step(),
            "r": () => attempt(() => this.restart()),
            "f": () => this.fit(),
            "s": () => attempt(() => this.save()),
            "[": () => this.setSpeed(SPEEDS.indexOf(this.player.speed) - 1),
            "]": () => this.setSpeed(SPEEDS.indexOf(this.player.speed) + 1),
            "m": () => this.setTool("move", false),
            "d": () => this.setTool("draw", true),
            "e": () => this.setTool("erase", true),
            "Enter": () => this.isDrawing() && this.strokeMiddle(),
        };
        this.bindControls();
    }

    /** @param {URLSearchParams | null} values */
    enter(values) {
        this.player.isShown = true;
        this.stage.canvas.classList.toggle("drawing", this.isDrawing());
        if (values && history.state !== null && history.state !== this.ownTag) {
            inform("The pattern that you edited or opened here could not be brought back; S saves one as a file");
        }
        const current = new URLSearchParams(this.source?.address).toString();
        if (this.source && (!values || values.toString() === current)) {
            writeAddress("life", this.source.address, "now");
            this.tagHistory();
        } else {
            const source = addressedSource(values);
            writeAddress("life", source.address, values ? "in place" : "now");
            attempt(() => this.start(source, source.plays));
        }
        this.refresh();
    }

    leave() {
        this.player.isShown = false;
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

    /** @param {Point} from @param {Point} to */
    stroke(from, to) {
        this.showsCursor = false;
        if (this.camera.shift() > 0) {
            inform("Cells are too small to draw on here; zoom in");
            return;
        }
        const cells = cellsBetween(this.camera.cellAt(from), this.camera.cellAt(to));
        const state = this.tool === "draw" ? 1 : 0;
        if (this.unsent?.state === state) {
            this.unsent.cells.push(...cells);
            return;
        }
        const values = { cells, state };
        this.unsent = values;
        const send = async () => {
            if (this.unsent === values) this.unsent = null;
            await this.connection.call("life/draw", values);
            this.markAsOwn();
        };
        attempt(() => this.player.enqueue(send));
    }

    /** @param {File} file */
    async open(file) {
        await this.start(await fileSource(file), false);
        this.markAsOwn();
    }

    /** @private */
    markAsOwn() {
        this.ownTag = this.ownTag ?? Math.random();
        this.tagHistory();
    }

    /** @private */
    tagHistory() {
        if (this.player.isShown && history.state !== this.ownTag) history.replaceState(this.ownTag, "");
    }

    /** @private */
    restart() {
        return this.player.enqueue(async () => {
            this.adopt((await this.connection.call("life/restart")).head);
            this.plot.clear();
            this.player.play(false);
        });
    }

    /** @private */
    strokeMiddle() {
        const middle = { x: this.stage.width / 2, y: this.stage.height / 2 };
        this.stroke(middle, middle);
        this.showsCursor = true;
    }

    /**
     * @private
     * @param {Source} source
     * @param {boolean} play
     */
    start(source, play) {
        return this.player.enqueue(async () => {
            this.adopt((await source.load(this.connection)).head);
            this.plot.clear();
            this.fit();
            this.source = source;
            setText("pattern-name", source.name);
            setOptionalText("pattern-comment", source.comment);
            if (this.player.isShown) writeAddress("life", source.address, "now");
            this.ownTag = null;
            this.tagHistory();
            this.player.play(play);
        });
    }

    /**
     * Takes the answer to a call that may have changed the rule.
     * @private
     * @param {State & {warnings: string[]}} state
     */
    adopt(state) {
        this.state = state;
        showUniverse(state);
        inform(...state.warnings);
    }

    /**
     * @private
     * @param {number} generations
     */
    async frame(generations) {
        const started = performance.now();
        const window = this.camera.windowOnto(boxOfGrid(this.state));
        const { head, body } = await this.connection.call("life/frame", { ...window, generations });
        this.state = head;
        this.painter.take(window, new Uint8Array(body), head.states);
        this.plot.add(BigInt(head.generation), head.population);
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
        const { rule, suffix, generation, population } = this.state;
        setText("universe", rule + suffix);
        setText("generation", withCommas(BigInt(generation)));
        setText("population", withCommas(population));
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
     * @private
     * @param {number} place in SPEEDS
     */
    setSpeed(place) {
        const speed = SPEEDS[place] ?? this.player.speed;
        const text = `${speed >= 6000 ? `${speed / 1000}k` : speed} gen/s`;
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
        press("tool", TOOLS, tool);
        this.stage.canvas.classList.toggle("drawing", this.isDrawing());
        this.player.play(this.player.playing && !this.isDrawing());
    }

    /** @private */
    async applyRule() {
        const rule = readUniverse(this.state);
        await this.player.enqueue(async () => {
            const before = this.state.suffix;
            this.adopt((await this.connection.call("life/rule", { rule })).head);
            this.markAsOwn();
            if (this.state.suffix !== before) this.fit();
        });
        closeMenus();
    }

    /** @private */
    async save() {
        download("pattern.rle", (await this.player.enqueue(() => this.connection.call("life/rle"))).body);
        inform("Saved pattern.rle");
    }

    /** @private */
    bindControls() {
        const starting = (/** @type {() => Source} */ make) => () =>
            attempt(async () => {
                const source = make();
                await this.start(source, source.plays);
                this.setTool(source.plays ? "move" : "draw", false);
                closeMenus();
            });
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
        onClicks({ clear: starting(() => emptySource(this.state.rule + this.state.suffix)) });
        onSubmit(
            "soup-form",
            starting(() => soupSource(readSoup(this.state.rule))),
        );
        onSubmit("rule-form", () => attempt(() => this.applyRule()));
        element("grid").addEventListener("change", enableGridSize);
        input("speed").max = String(SPEEDS.length - 1);
        input("speed").addEventListener("input", () => this.setSpeed(input("speed").valueAsNumber));
        this.setSpeed(SPEEDS.indexOf(this.player.speed));
    }
}
