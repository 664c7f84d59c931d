// Turns the mouse, the wheel and fingers into moves and strokes.

import { holdAddress } from "./address.js";

/**
 * @typedef {{x: number, y: number}} Point in CSS pixels from the top left
 * @typedef {object} Surface
 * @property {(from: Point, to: Point, factor: number) => void} move takes `from` to `to`, and magnifies around it
 * @property {() => boolean} isDrawing whether one pointer draws, and does not move
 * @property {() => void} [beginStroke]
 * @property {(from: Point, to: Point) => void} [stroke] one of its segments
 * @property {(at: Point) => void} [hover]
 * @property {(at: Point, withShift: boolean) => void} [click] a press and release that moved nothing
 */

/** In CSS pixels: how far a hand strays during a click. */
const CLICK_SLACK = 4;

const pointOf = (/** @type {MouseEvent} */ event) => ({ x: event.clientX, y: event.clientY });

/** @param {Point[]} points one or more */
function middleAndSpread([a, b = a]) {
    return { middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

/** @param {WheelEvent} event */
function wheelFactor(event) {
    const pixels = event.deltaY * [1, 40, 400][event.deltaMode];
    // A pinch on a touchpad arrives as a wheel with Ctrl, in much smaller steps.
    const doublings = -pixels / (event.ctrlKey ? 60 : 200);
    return 2 ** Math.max(-2, Math.min(doublings, 2));
}

/** @param {HTMLElement} target @param {() => Surface} surface */
export function watchGestures(target, surface) {
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    let stroking = false;
    let pressedAt = { x: 0, y: 0 };

    target.addEventListener("pointerdown", (event) => {
        const point = pointOf(event);
        pressedAt = point;
        target.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, point);
        stroking = pointers.size === 1 && event.button === 0 && surface().isDrawing();
        if (pointers.size === 1) holdAddress(true);
        if (stroking) surface().beginStroke?.();
        // A first finger may turn out to be half of a pinch, so it draws only once it moves or lifts.
        if (stroking && event.pointerType !== "touch") surface().stroke?.(point, point);
    });
    target.addEventListener("pointermove", (event) => {
        const last = pointers.get(event.pointerId);
        if (!last) {
            surface().hover?.(pointOf(event));
            return;
        }
        const before = middleAndSpread([...pointers.values()]);
        pointers.set(event.pointerId, pointOf(event));
        const after = middleAndSpread([...pointers.values()]);
        if (stroking) surface().stroke?.(last, pointOf(event));
        else
            surface().move(
                before.middle,
                after.middle,
                before.spread && after.spread ? after.spread / before.spread : 1,
            );
    });
    target.addEventListener("pointerup", (event) => {
        if (stroking && event.pointerType === "touch") surface().stroke?.(pointOf(event), pointOf(event));
    });
    for (const end of /** @type {const} */ (["pointerup", "lostpointercapture"])) {
        target.addEventListener(end, (event) => {
            if (pointers.delete(event.pointerId) && pointers.size === 0) holdAddress(false);
        });
    }
    target.addEventListener("click", (event) => {
        const { spread } = middleAndSpread([pressedAt, pointOf(event)]);
        if (spread <= CLICK_SLACK) surface().click?.(pointOf(event), event.shiftKey);
    });
    target.addEventListener("contextmenu", (event) => surface().isDrawing() && event.preventDefault());
    target.addEventListener("dblclick", (event) => {
        if (!surface().isDrawing()) surface().move(pointOf(event), pointOf(event), event.shiftKey ? 1 / 4 : 4);
    });
    const onWheel = (/** @type {WheelEvent} */ event) => {
        event.preventDefault();
        if (event.deltaY !== 0) surface().move(pointOf(event), pointOf(event), wheelFactor(event));
    };
    target.addEventListener("wheel", onWheel, { passive: false });
}
