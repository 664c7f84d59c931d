// The address holds the view, as #WORKLOAD?NAME=VALUE&..., so that Back and bookmarks work.

/** Turns of the wheel and presses of keys that follow each other this closely are one step of the history. */
const SETTLE_MILLISECONDS = 350;

let timer = 0;
/** @type {string | null} a step that has yet to be added */
let pending = null;
let isHeld = false;

function addPending() {
    if (pending !== null && location.hash !== pending) history.pushState(null, "", pending);
    pending = null;
}

export function readAddress() {
    const [workload, ...query] = location.hash.slice(1).split("?");
    return { workload, values: new URLSearchParams(query.join("?")) };
}

/**
 * @param {string} workload
 * @param {Record<string, string>} values
 * @param {"now" | "anew" | "once settled" | "in place"} when "anew" is a step even if the address stays the same
 */
export function writeAddress(workload, values, when) {
    clearTimeout(timer);
    const query = new URLSearchParams(values).toString();
    const hash = `#${workload}${query && "?"}${query}`;
    pending = when === "in place" || when === "anew" ? null : hash;
    if (when === "in place") history.replaceState(history.state, "", hash);
    else if (when === "anew") history.pushState(null, "", hash);
    else if (when === "now") addPending();
    else if (!isHeld) timer = setTimeout(addPending, SETTLE_MILLISECONDS);
}

/**
 * A drag or a pinch is one step, however long it pauses.
 * @param {boolean} held whether a finger or a button is down
 */
export function holdAddress(held) {
    clearTimeout(timer);
    addPending();
    isHeld = held;
}

/** @param {() => void} follow is called after Back, Forward or an edit of the address */
export function watchAddress(follow) {
    addEventListener("popstate", () => {
        clearTimeout(timer);
        pending = null;
        follow();
    });
}
