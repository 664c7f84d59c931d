// Calls to the server. call.hpp, beside this folder, describes the bytes.

/**
 * @typedef {{head: any, body: ArrayBuffer}} Message
 * @typedef {object} Greeting
 * @property {string} tab
 * @property {{index: number, name: string, type: string}[]} devices
 * @property {number | null} device null is the serial reference
 * @property {string[]} palettes
 * @property {string[]} transfers
 * @property {string[]} formulas
 * @property {import("./mandelbrot/settings.js").Setting[]} settings
 * @property {number} maxBodyBytes
 */

const HEARTBEAT_MILLISECONDS = 10000;
const UNREACHABLE = "the explorer does not answer; if it was stopped, run `lockstep explore` again";

/** The server dropped a call for a newer one. */
export class Superseded extends Error {}

/** The server answered a call with an error. */
export class Refused extends Error {}

/** Cuts a stream into pieces of the sizes that are asked for. */
class Pieces {
    /** @param {ReadableStream<Uint8Array>} stream */
    constructor(stream) {
        this.reader = stream.getReader();
        this.rest = new Uint8Array(0);
    }

    async hasMore() {
        while (this.rest.length === 0) {
            const next = await this.reader.read().catch(() => Promise.reject(new Error(UNREACHABLE)));
            if (next.done) return false;
            this.rest = next.value;
        }
        return true;
    }

    /** @param {number} size */
    async take(size) {
        const piece = new Uint8Array(size);
        for (let filled = 0; filled < size;) {
            if (!(await this.hasMore())) throw new Error(UNREACHABLE);
            const part = this.rest.subarray(0, size - filled);
            piece.set(part, filled);
            filled += part.length;
            this.rest = this.rest.subarray(part.length);
        }
        return piece.buffer;
    }
}

/**
 * @param {string} route
 * @param {BodyInit} body
 * @param {(message: Message) => void} [onMessage]
 * @param {AbortSignal} [signal] closes the connection, at which the server stops the work
 * @returns {Promise<Message>} the last one
 */
async function post(route, body, onMessage, signal) {
    const response = await fetch(`api/${route}`, { method: "POST", body, signal }).catch(() => null);
    if (!response || !response.body) throw new Error(UNREACHABLE);
    if (!response.ok) throw new Error(await response.text());
    const pieces = new Pieces(response.body);
    /** @type {Message | null} */
    let message = null;
    while (await pieces.hasMore()) {
        const sizes = new DataView(await pieces.take(8));
        const head = JSON.parse(new TextDecoder().decode(await pieces.take(sizes.getUint32(0, true))));
        message = { head, body: await pieces.take(sizes.getUint32(4, true)) };
        if (onMessage) onMessage(message);
    }
    if (!message) throw new Error(UNREACHABLE);
    if (message.head.cancelled) throw new Superseded("the explorer has stopped this work");
    if (message.head.error) throw new Refused(message.head.error);
    return message;
}

/** This tab's place on the server. */
export class Connection {
    /** @param {(error: Error | null) => void} onHealth is told how each heartbeat went */
    static async open(onHealth) {
        const connection = new Connection((await post("open", "{}")).head);
        const beat = () => connection.call("heartbeat").then(() => onHealth(null), onHealth);
        setInterval(beat, HEARTBEAT_MILLISECONDS);
        // Firefox may cut short any script of a page whose process is ending, and a bound function runs none.
        addEventListener("pagehide", navigator.sendBeacon.bind(navigator, "api/close", connection.line({})));
        addEventListener("pageshow", (event) => event.persisted && location.reload());
        return connection;
    }

    /** @param {Greeting} greeting */
    constructor(greeting) {
        this.greeting = greeting;
        /** The one that computes now. */
        this.device = greeting.device;
    }

    /**
     * @private
     * @param {object} values
     */
    line(values) {
        return `${JSON.stringify({ ...values, tab: this.greeting.tab })}\n`;
    }

    /**
     * @param {string} route
     * @param {object} [values]
     * @param {(message: Message) => void} [onMessage]
     * @param {AbortSignal} [signal]
     */
    call(route, values = {}, onMessage = undefined, signal = undefined) {
        return post(route, this.line(values), onMessage, signal);
    }

    /**
     * @param {string} route
     * @param {File} file
     * @param {object} [values]
     */
    async upload(route, file, values = {}) {
        const body = new Blob([this.line({ ...values, name: file.name }), file]);
        const most = this.greeting.maxBodyBytes;
        if (body.size > most) {
            throw new Error(`${file.name} is over ${most / 2 ** 20} MiB, which only the command line reads`);
        }
        const unreadable = new Error(`${file.name} cannot be read; is it a folder?`);
        return post(route, await body.arrayBuffer().catch(() => Promise.reject(unreadable)));
    }
}
