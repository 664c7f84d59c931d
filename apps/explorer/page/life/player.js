// Puts Life's calls in order, one at a time, and paces the frames. The server computes only when it is asked to, so a
// hidden or closed tab costs nothing.

import { complain, withdraw } from "../notices.js";

const FRAME_RATE = 60;
/** Generations a second. Past the frame rate, a frame runs several; HashLife is fastest at powers of two. */
export const SPEEDS = [
    ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 6000, 18000, 60000, 600000],
    ...[17, 21, 25, 29, 35, 41, 47, 53].map((power) => FRAME_RATE * 2 ** power),
];

/** @param {number} speed */
export function nameOfSpeed(speed) {
    if (speed >= 1e6) return speed.toExponential(0).replace("+", "");
    return speed >= 6000 ? `${speed / 1000}k` : String(speed);
}

export class Player {
    /**
     * @param {(generations: number) => Promise<void>} frame runs that many, and shows the result
     * @param {() => void} onChange is called when `playing` or `isBusy` may have changed
     */
    constructor(frame, onChange) {
        this.frame = frame;
        this.onChange = onChange;
        this.isShown = false;
        this.playing = false;
        this.speed = 30;
        /** @type {(() => Promise<void>)[]} */
        this.tasks = [];
        this.steps = 0;
        this.isStale = false;
        this.isRunning = false;
        /** Whether something that the user did has yet to be shown. */
        this.isBusy = false;
        this.nextFrameAt = 0;
        this.timer = 0;
        document.addEventListener("visibilitychange", () => this.run());
    }

    /**
     * Runs a call after those before it, and then shows its effect.
     * @template T
     * @param {() => Promise<T>} call
     */
    enqueue(call) {
        return /** @type {Promise<T>} */ (
            new Promise((resolve, reject) => {
                this.tasks.push(() => call().then(resolve, reject));
                this.refresh();
            })
        );
    }

    /** Asks for a new window. Many requests at once make one call. */
    refresh() {
        this.isStale = true;
        this.isBusy = true;
        this.onChange();
        this.run();
    }

    /** @param {boolean} playing */
    play(playing) {
        this.playing = playing;
        this.nextFrameAt = 0;
        this.refresh();
    }

    /** Pauses, and forgets the steps that were asked for and have yet to be made. */
    stop() {
        this.steps = 0;
        this.play(false);
    }

    step() {
        this.steps += 1;
        this.play(false);
    }

    /** @private */
    isPlayingInView() {
        return this.playing && this.isShown && !document.hidden;
    }

    /**
     * The generations that are due, which are then no longer so.
     * @private
     */
    takeGenerations() {
        const now = performance.now();
        if (this.steps > 0) {
            this.steps -= 1;
            return 1;
        }
        if (!this.isPlayingInView() || now < this.nextFrameAt) return 0;
        const interval = 1000 / Math.min(this.speed, FRAME_RATE);
        // Counting from when the frame was due makes up for a late timer, but a slow frame leaves no debt.
        this.nextFrameAt = (now - this.nextFrameAt < interval ? this.nextFrameAt : now) + interval;
        return Math.ceil(this.speed / FRAME_RATE);
    }

    /** @private */
    async run() {
        if (this.isRunning) return;
        this.isRunning = true;
        clearTimeout(this.timer);
        for (;;) {
            for (let task = this.tasks.shift(); task; task = this.tasks.shift()) await task();
            const generations = this.takeGenerations();
            if (!this.isShown || (generations === 0 && !this.isStale)) break;
            this.isStale = false;
            await this.showFrame(generations);
            this.isBusy = this.isStale || this.steps > 0;
            this.onChange();
        }
        this.isRunning = false;
        if (this.isPlayingInView())
            this.timer = setTimeout(() => this.run(), Math.ceil(this.nextFrameAt - performance.now()));
    }

    /**
     * @private
     * @param {number} generations
     */
    async showFrame(generations) {
        try {
            await this.frame(generations);
            if (generations > 0) withdraw(this);
        } catch (error) {
            this.playing = false;
            this.steps = 0;
            complain(error, this);
        }
    }
}
