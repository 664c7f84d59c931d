// Starts the page, and hands what the user does to the workload that is shown.

import { readAddress, watchAddress } from "./address.js";
import { Connection } from "./connection.js";
import { closeMenus, dropTyping, watchFields, watchKeys, watchMenus } from "./controls.js";
import { listDevices, watchDevices } from "./devices.js";
import { element, find, onClicks, press, setText } from "./dom.js";
import { chooseFile, watchFiles } from "./files.js";
import { watchGestures } from "./gestures.js";
import { Life } from "./life/life.js";
import { Mandelbrot } from "./mandelbrot/mandelbrot.js";
import { attempt, cancelTask, complain, dismiss, dropQuestion, moveOn, withdraw } from "./notices.js";
import { Stage } from "./stage.js";

/**
 * @typedef {object} Shown
 * @property {(values: URLSearchParams | null) => void} enter at an address, or else where it was left
 * @property {() => void} leave
 * @property {() => void} refresh after the window's size has changed
 * @property {(file: File) => Promise<void>} open
 * @property {() => void} [leaveTool]
 * @property {() => number} keyStride the pixels that an arrow key moves
 * @property {Record<string, () => unknown>} keys
 * @typedef {Shown & import("./gestures.js").Surface} Workload
 * @typedef {"mandelbrot" | "life"} Name
 */

const LOCATION_FILE = /\.(kfr|toml|png|exr|par|xpf|kfp|map|ugr)$/i;
const PATTERN_FILE = /\.(rle|cells|lif|life|mc|mcl|npy|gz)$/i;

class Explorer {
    /** @param {Connection} connection */
    constructor(connection) {
        this.connection = connection;
        this.stage = new Stage(() => this.workload.refresh());
        /** @type {Record<Name, Workload>} */
        this.workloads = { mandelbrot: new Mandelbrot(connection, this.stage), life: new Life(connection, this.stage) };
        /** @type {Name} */
        this.shown = "mandelbrot";

        watchDevices(connection, (change) => this.interrupt(change));
        const keys = this.commonKeys();
        onClicks({ "show-mandelbrot": keys[1], "show-life": keys[2], "show-help": keys["?"] });
        onClicks({ "zoom-in": keys["+"], "zoom-out": keys["-"], "open-location": keys.o, "open-pattern": keys.o });
        watchMenus();
        watchFields();
        watchKeys(() => ({ ...keys, ...this.workload.keys }));
        watchGestures(this.stage.canvas, () => this.workload);
        watchFiles((file) => attempt(() => this.open(file)));
        watchAddress(() => {
            moveOn();
            dropQuestion();
            this.followAddress();
        });
        this.followAddress();
        this.stage.canvas.focus();
    }

    get workload() {
        return this.workloads[this.shown];
    }

    followAddress() {
        const { workload, values } = readAddress();
        this.show(workload === "life" ? "life" : "mandelbrot", values);
    }

    /** @param {Name} name @param {URLSearchParams | null} values */
    show(name, values) {
        if (name !== this.shown) {
            this.workload.leave();
            element(this.shown).hidden = true;
            setText("frame-time", "");
            setText("rate", "");
        }
        this.shown = name;
        element(name).hidden = false;
        press("show", Object.keys(this.workloads), name);
        document.title = `${element(`show-${name}`).textContent} · Lockstep`;
        this.workload.enter(values);
    }

    /**
     * The name only picks the workload, and without a telling one each is tried. The content decides the format.
     * @param {File} file
     */
    async open(file) {
        const named = LOCATION_FILE.test(file.name) ? "mandelbrot" : PATTERN_FILE.test(file.name) ? "life" : null;
        const other = this.shown === "life" ? "mandelbrot" : "life";
        try {
            await this.openIn(named ?? this.shown, file);
        } catch (error) {
            if (named) throw error;
            await this.openIn(other, file).catch(() => Promise.reject(error));
        }
    }

    /** @param {Name} name @param {File} file */
    async openIn(name, file) {
        if (name === this.shown) return this.workload.open(file);
        this.workload.leave(); // its work would keep the file waiting
        try {
            await this.workloads[name].open(file);
        } catch (error) {
            this.workload.enter(null);
            throw error;
        }
        return this.show(name, null);
    }

    /** @param {() => Promise<void>} change */
    async interrupt(change) {
        this.workload.leave();
        this.stage.setBusy(true);
        setText("rate", "");
        try {
            await change();
        } finally {
            this.workload.enter(null);
        }
    }

    /** @returns {Record<string, () => unknown>} */
    commonKeys() {
        const move =
            (/** @type {number} */ right, /** @type {number} */ down, factor = 1) =>
            () => {
                const middle = { x: this.stage.width / 2, y: this.stage.height / 2 };
                const stride = this.workload.keyStride();
                this.workload.move({ x: middle.x + right * stride, y: middle.y + down * stride }, middle, factor);
            };
        return {
            "ArrowLeft": move(-1, 0),
            "ArrowRight": move(1, 0),
            "ArrowUp": move(0, -1),
            "ArrowDown": move(0, 1),
            "+": move(0, 0, 2),
            "=": move(0, 0, 2),
            "-": move(0, 0, 1 / 2),
            "1": () => this.show("mandelbrot", null),
            "2": () => this.show("life", null),
            "o": chooseFile,
            "h": () => document.body.classList.toggle("bare"),
            "?": () => find("help", HTMLDialogElement).showModal(),
            "Escape": () => {
                this.workload.leaveTool?.();
                dropTyping();
                closeMenus();
                dismiss();
                cancelTask();
                this.stage.canvas.focus();
                document.body.classList.remove("bare");
            },
        };
    }
}

onClicks({ dismiss, cancel: cancelTask });
attempt(async () => {
    const connection = await Connection.open((error) => (error ? complain(error, Connection) : withdraw(Connection)));
    try {
        localStorage.setItem("token", location.pathname.split("/")[1]); // for locked.js
    } catch (error) {
        // Where storage is switched off, only bookmarks from earlier runs are lost.
    }
    await attempt(() => listDevices(connection));
    return new Explorer(connection);
});
