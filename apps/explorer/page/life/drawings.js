// The menu's list of the latest drawings on disk.

import { addMenuItem, element, find } from "../dom.js";
import { attempt, complain } from "../notices.js";
import { drawingSource } from "./sources.js";

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

/**
 * Fills the list whenever its menu opens.
 * @param {() => Promise<import("../connection.js").Message>} ask
 * @param {(make: () => import("./sources.js").Source) => () => unknown} starting gives an item's action
 */
export function watchDrawings(ask, starting) {
    const fill = async () => {
        const { drawings } = (await ask()).head;
        element("drawings").replaceChildren();
        for (const { id, label, seconds } of drawings) {
            const source = drawingSource(id, JSON.parse(label));
            const name = source.address.empty ? source.name : `${source.name}, edited`;
            const start = starting(() => source);
            addMenuItem("drawings", name, dates.format(Date.now() - 1000 * seconds), start);
        }
    };
    const menu = find("patterns-menu", HTMLDetailsElement);
    menu.addEventListener("toggle", () => menu.open && fill().catch((error) => complain(error, attempt)));
}
