// Small helpers for building the page. Text only ever enters it as text nodes, never as markup.

const LEAST_TYPE_PIXELS = 11.2;

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no element #${id}`);
    return found;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function makeShape(tag, attributes) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    return made;
}

/**
 * How many pixels to give each point of a picture: enough to fill its panel, unless its type would
 * then be too small to read, or much larger than the panel's own.
 * @param {HTMLElement} panel
 * @param {number} points the size of the picture's smallest type
 * @param {number} fit the scale at which it just fills the panel
 */
export function legibleScale(panel, points, fit) {
    const own = parseFloat(getComputedStyle(panel).fontSize);
    const page = parseFloat(getComputedStyle(document.documentElement).fontSize);
    return Math.max(LEAST_TYPE_PIXELS, 0.75 * page, Math.min(fit * points, own)) / points;
}

/**
 * How far to scroll along one axis to have the first stretch in sight, with as many of the others
 * as fit in beside it.
 * @param {number[][]} stretches each from one coordinate to another
 * @param {number[]} frame likewise
 * @param {number} slack to keep free at both ends, if there is room
 */
function shiftFor(stretches, [start, end], slack) {
    const known = stretches.filter(([from]) => !Number.isNaN(from));
    if (!known.length) return 0;
    const [low, high] = known.reduce(([low, high], [from, to]) => {
        const joint = [Math.min(low, from), Math.max(high, to)];
        return joint[1] - joint[0] <= end - start ? joint : [low, high];
    });
    const spare = Math.max(0, end - start - (high - low)) / 2;
    const margin = Math.min(slack, spare);
    return low >= start + margin && high <= end - margin ? 0 : low - start - spare;
}

/**
 * Scrolls a panel, but only if what matters in it is near an edge or out of sight.
 * @param {HTMLElement} panel
 * @param {{left: number, right: number, top: number, bottom: number}[]} places in the window's
 *     coordinates, the most important first
 * @param {{slack: number, top?: number, left?: number}} edges how near is near, and what is covered
 */
export function keepInSight(panel, places, { slack, top = 0, left = 0 }) {
    const { x, y } = panel.getBoundingClientRect();
    const downs = places.map((place) => [place.top, place.bottom]);
    const acrosses = places.map((place) => [place.left, place.right]);
    panel.scrollBy(
        shiftFor(acrosses, [x + left, x + panel.clientWidth], 0),
        shiftFor(downs, [y + top, y + panel.clientHeight], slack),
    );
}

/**
 * @param {string} label
 * @param {boolean} acting whether the current step is this PE's or thread's
 */
export function makeBadge(label, acting) {
    return make("span", acting ? "badge acting" : "badge", label);
}

/** @param {number | bigint} number */
export function hex(number) {
    return `0x${BigInt.asUintN(64, BigInt(number)).toString(16)}`;
}
