// Small helpers for building the page. Text only ever enters it as text nodes, never as markup.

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
 * A picture from Graphviz, which takes the size that its container gives it.
 * @param {{lines: string, patterns: string[]}} packed see viz/player/picture.h
 */
export function parsePicture({ lines, patterns }) {
    const source = lines.replace(/([^;]*);/g, (_, line) => {
        const [pattern, ...numbers] = line.split(" ");
        return patterns[pattern].replace(/\t/g, () => numbers.shift()) + "\n";
    });
    const root = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    root.removeAttribute("width");
    root.removeAttribute("height");
    return /** @type {SVGSVGElement} */ (/** @type {Element} */ (document.adoptNode(root)));
}

/**
 * Scrolls a panel, but only if a place in it is near an edge or out of sight.
 * @param {HTMLElement} panel
 * @param {{top: number, bottom: number}} place in the window's coordinates
 * @param {number} margin the share of the panel's height that counts as near
 * @param {number} above the share of the rest of the panel that then lies above the place
 */
export function keepInSight(panel, place, margin, above) {
    const frame = panel.getBoundingClientRect();
    const slack = frame.height * margin;
    if (place.top >= frame.top + slack && place.bottom <= frame.bottom - slack) return;
    const spare = Math.max(0, frame.height - (place.bottom - place.top));
    panel.scrollTop += place.top - frame.top - spare * above;
}

/**
 * @param {string} label
 * @param {boolean} acting whether the current step is this PE's
 */
export function makeBadge(label, acting) {
    return make("span", acting ? "badge acting" : "badge", label);
}

/** @param {number | bigint} number */
export function hex(number) {
    return `0x${BigInt.asUintN(64, BigInt(number)).toString(16)}`;
}
