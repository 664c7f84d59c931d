// The address holds the view, as #WORKLOAD?NAME=VALUE&..., so that Back and bookmarks work.

/** A gesture is one step of the history, however many events it has. */
const SETTLE_MILLISECONDS = 350;

let timer = 0;

export function readAddress() {
    const [workload, ...query] = location.hash.slice(1).split("?");
    return { workload, values: new URLSearchParams(query.join("?")) };
}

/**
 * @param {string} workload
 * @param {Record<string, string>} values
 * @param {"now" | "once settled" | "in place"} when
 */
export function writeAddress(workload, values, when) {
    clearTimeout(timer);
    const query = new URLSearchParams(values).toString();
    const hash = `#${workload}${query && "?"}${query}`;
    const push = () => location.hash !== hash && history.pushState(null, "", hash);
    if (when === "in place") history.replaceState(null, "", hash);
    else if (when === "now") push();
    else timer = setTimeout(push, SETTLE_MILLISECONDS);
}

/** @param {() => void} follow is called after Back, Forward or an edit of the address */
export function watchAddress(follow) {
    addEventListener("popstate", () => {
        clearTimeout(timer);
        follow();
    });
}
