// The one place where the page speaks to the user.

import { element, setText } from "./dom.js";

/** The library's messages start in lower case, unless with a file's name, and have no full stop. */
function sentence(/** @type {string} */ text) {
    const start = /^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text;
    return /[.!?…]$/.test(start) ? start : `${start}.`;
}

let timer = 0;
/** @type {unknown} */
let source = null;

/**
 * @param {readonly string[]} lines
 * @param {boolean} isError
 * @param {unknown} from
 */
function show(lines, isError, from) {
    clearTimeout(timer);
    source = from;
    element("notice").hidden = false;
    element("notice").classList.toggle("error", isError);
    setText("notice-text", lines.map(sentence).join("\n"));
}

export function dismiss() {
    element("notice").hidden = true;
    source = null;
}

/**
 * Goes away when there has been time to read it.
 * @param {readonly string[]} lines
 */
export function inform(...lines) {
    if (lines.length === 0) return;
    show(lines, false, null);
    timer = setTimeout(dismiss, 2500 + 60 * lines.join("").length);
}

/**
 * Stays until it is dismissed, or `from` withdraws it.
 * @param {unknown} error
 * @param {unknown} [from]
 */
export function complain(error, from) {
    show([error instanceof Error ? error.message : String(error)], true, from);
}

/**
 * Takes back a complaint that no longer holds.
 * @param {unknown} from
 */
export function withdraw(from) {
    if (source === from) dismiss();
}

/**
 * Runs something that the user asked for, and shows why if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
    withdraw(attempt);
    try {
        await action();
    } catch (error) {
        complain(error, attempt);
    }
}
