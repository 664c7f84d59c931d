// The one place where the page speaks to the user.

import { element, find, setText } from "./dom.js";

/** The library's messages start in lower case, unless with a file's name, and have no full stop. */
function sentence(/** @type {string} */ text) {
    const start = /^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text;
    return /[.!?…]$/.test(start) ? start : `${start}.`;
}

let timer = 0;
/** @type {unknown} */
let source = null;
/** @type {{text: string, cancelled: string, controller: AbortController} | null} work that the user is waiting for */
let task = null;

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
    element("cancel").hidden = task === null;
    element("dismiss").hidden = task !== null && from === task;
    setText("notice-text", lines.map(sentence).join("\n"));
}

export function dismiss() {
    element("notice").hidden = true;
    source = null;
    if (task) show([task.text], false, task);
}

export function cancelTask() {
    if (!task) return;
    const { controller, cancelled } = task;
    controller.abort();
    task = null;
    inform(cancelled);
}

/**
 * Shows `text` and a Cancel button, whenever there is nothing else to say, until the work ends.
 * @template T
 * @param {string} text
 * @param {(signal: AbortSignal) => Promise<T>} work
 * @param {string} cancelled what is said if the user cancels
 * @returns {Promise<T | null>} null if it was cancelled
 */
export async function runTask(text, work, cancelled = "Cancelled; nothing was saved") {
    cancelTask();
    const own = { text, cancelled, controller: new AbortController() };
    task = own;
    show([text], false, own);
    try {
        return await work(own.controller.signal);
    } catch (error) {
        if (own.controller.signal.aborted) return null;
        throw error;
    } finally {
        if (task === own) task = null;
        withdraw(own);
    }
}

/**
 * Goes away when there has been time to read it.
 * @param {readonly string[]} lines
 */
export function inform(...lines) {
    if (lines.length === 0) return;
    show(lines, false, inform);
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

/** What was said, or failed for the user, is no news once they go on to something else. */
export function moveOn() {
    withdraw(inform);
    withdraw(attempt);
}

/**
 * Waits for the user's answer. Escape is no.
 * @param {string} question
 * @param {string} yes the label of the button that agrees
 * @returns {Promise<boolean>}
 */
export function ask(question, yes) {
    const dialog = find("question", HTMLDialogElement);
    setText("question-text", question);
    setText("agree", yes);
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) =>
        dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }),
    );
}

/** Answers an open question with no, because what it asked about is no longer shown. */
export function dropQuestion() {
    for (const id of ["question", "analysis"]) find(id, HTMLDialogElement).close();
}

/**
 * Runs something that the user asked for, and shows why if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
    moveOn();
    try {
        await action();
    } catch (error) {
        complain(error, attempt);
    }
}
