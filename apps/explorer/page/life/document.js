// The tab's pattern on the server, and its place in the browser's history. life_document.hpp is the other end.

import { writeAddress } from "../address.js";
import { keep, kept } from "../session.js";
import { addressedSource, emptySource } from "./sources.js";

/**
 * @typedef {import("./sources.js").Source} Source
 * @typedef {object} State
 * @property {string} generation
 * @property {string} population
 * @property {number[] | null} box
 * @property {number} states
 * @property {string} rule
 * @property {string} suffix
 * @property {number} width
 * @property {number} height
 * @property {boolean} isEdited
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @typedef {{id: string, isOwn: boolean}} Entry what an entry of the browser's history holds beside its address
 */

const LOST = "The pattern that you had here could not be brought back; S saves one as a file";
const RESTORED = "Your drawing is back as you last edited it";

export class LifeDocument {
    /** @param {import("../connection.js").Connection} connection */
    constructor(connection) {
        this.connection = connection;
        /** @type {State} */
        this.state = {
            ...{ generation: "0", population: "0", box: null, states: 2 },
            ...{ rule: "B3/S23", suffix: "", width: 0, height: 0, isEdited: false, canUndo: false, canRedo: false },
        };
        /** Each start of a pattern has its own. Empty before the first. */
        this.id = "";
        /** @type {import("./sources.js").Label} */
        this.label = { name: "", comment: "", address: {} };
        /** Whether the address alone would not bring these cells back. */
        this.isOwn = false;
        this.hasLostOwn = false;
        this.isResumed = false;
        /** The number of the latest thing that the user did, which is one step for undo. */
        this.action = 0;
        /** @type {string[]} for the user, about the latest calls */
        this.notes = [];
        addEventListener("beforeunload", (event) => {
            if (!this.keep() && this.isOwn) event.preventDefault();
        });
    }

    /** Takes over the pattern of the page that was here before a reload. */
    async resume() {
        const earlier = kept("life");
        try {
            if (!earlier) return;
            let { head } = await this.connection.call("life/resume", { from: earlier.tab });
            if (!head.id && earlier.id) ({ head } = await this.connection.call("life/recall", { id: earlier.id }));
            if (head.generation) this.state = head;
            if (head.id) Object.assign(this, { id: head.id, label: JSON.parse(head.label), isOwn: earlier.isOwn });
            else this.hasLostOwn = earlier.isOwn;
            if (head.generation && earlier.generation !== head.generation) this.notes.push(RESTORED);
        } finally {
            this.isResumed = true;
            this.keep();
        }
    }

    /**
     * Makes a change, as a new step for undo.
     * @param {string} route
     * @param {object} [values]
     */
    async change(route, values = {}) {
        this.action += 1;
        return this.adopt((await this.connection.call(`life/${route}`, { action: this.action, ...values })).head);
    }

    /**
     * Runs exactly that many generations, as one step for undo.
     * @param {number} generations
     */
    async advance(generations) {
        this.action += 1;
        const values = { left: 0, top: 0, columns: 1, rows: 1, shift: 0, action: this.action };
        for (let left = generations; left > 0; ) {
            const { head } = await this.connection.call("life/frame", { ...values, generations: left });
            this.state = head;
            left -= head.advanced;
        }
    }

    /** @param {Source} source */
    async start({ name, comment, address, load }) {
        this.action += 1;
        const [id, label] = [String(Math.random()), JSON.stringify({ name, comment, address })];
        const wasEdited = this.state.isEdited && this.state.population !== "0";
        this.adopt((await load(this.connection, { id, label, action: this.action })).head);
        if (wasEdited) this.notes.push("Undo (Z) brings back the cells that you had");
    }

    /**
     * Goes to the pattern of an entry of the history, or stays with its own if there are no `values`.
     * @param {URLSearchParams | null} values
     * @param {Entry | null} entry
     * @returns {Promise<Source | null>} the source, if the pattern had to be started anew
     */
    async goTo(values, entry) {
        const isHere = !values || values.toString() === new URLSearchParams(this.label.address).toString();
        const id = (values && entry?.id) || (isHere ? this.id : "");
        if (id && (await this.change("recall", { id })).id) return null;
        if (this.hasLostOwn || (values && entry?.isOwn)) this.notes.push(LOST);
        this.hasLostOwn = false;
        const source = addressedSource(values);
        try {
            await this.start(source);
        } catch (error) {
            if (!this.id) await this.start(emptySource());
            throw error;
        }
        return source;
    }

    /** @param {"now" | "in place"} when */
    showInAddress(when) {
        const isAnother = when === "now" && history.state?.id && history.state.id !== this.id;
        writeAddress("life", this.label.address, isAnother ? "anew" : when);
        this.markEntry();
    }

    /** @param {boolean} isPlaying a run that has never been paused is nobody's work */
    noteOwnership(isPlaying) {
        const isFile = Object.keys(this.label.address).length === 0;
        const isOwn = isFile || this.state.isEdited || (!isPlaying && this.state.generation !== "0");
        if (isOwn === this.isOwn) return;
        this.isOwn = isOwn;
        this.keep();
        if (history.state?.id === this.id) this.markEntry();
    }

    /** @private */
    markEntry() {
        history.replaceState({ id: this.id, isOwn: this.isOwn }, "");
    }

    /**
     * Until the earlier page's pattern has been taken over, another reload must still find that one.
     * @private
     */
    keep() {
        const { id, isOwn, state } = this;
        const { tab } = this.connection.greeting;
        return !this.isResumed || keep("life", { tab, id, isOwn, generation: state.generation });
    }

    /**
     * An answer without an id has changed nothing.
     * @private
     * @param {any} head
     */
    adopt(head) {
        if (!head.id) return head;
        Object.assign(this, { state: head, id: head.id, label: JSON.parse(head.label) });
        this.notes.push(...head.warnings);
        this.keep();
        return head;
    }
}
