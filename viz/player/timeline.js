// The Graphviz timeline, veiled below the current moment. It comes in parts, of which the page holds
// one at a time.
import { byId, keepInSight, makeShape, parsePicture } from "./dom.js";
import { countUntil, latest, run } from "./run.js";

const ROW_CLASS = /^[a-z]+-\d+$/;
/** The boxes that name the PEs lie within this many points of the top. */
const HEADING_HEIGHT = 48;

/** A picture gets the wide layout if the page has less than this many rem for each of its points. */
const LEAST_REM_PER_POINT = 0.112;

const timelineParts = [...document.querySelectorAll("script[data-from-seq]")].map((script) => ({
    seq: Number(script.getAttribute("data-from-seq")),
    script,
}));

/** @param {Element} shape */
function rowOfShape(shape) {
    return [...shape.classList].find((name) => ROW_CLASS.test(name));
}

/**
 * A copy of the PEs' names that stays in sight.
 * @param {SVGSVGElement} picture
 * @param {SVGGElement} graph
 */
function makeHeading(picture, graph) {
    const { width } = picture.viewBox.baseVal;
    const heading = makeShape("svg", {
        class: "heading",
        viewBox: `0 0 ${width} ${HEADING_HEIGHT}`,
    });
    const copies = heading.appendChild(graph.cloneNode(false));
    const frame = picture.getBoundingClientRect();
    const bottom = frame.top + (HEADING_HEIGHT * frame.width) / width;
    for (const shape of graph.querySelectorAll(":scope > g:not([class*='-'])"))
        if (shape.getBoundingClientRect().bottom <= bottom)
            copies.appendChild(shape.cloneNode(true));
    return heading;
}

/**
 * Makes the arrows of key messages easy to hit.
 * @param {SVGGElement} graph
 */
function addGrips(graph) {
    const keyMessages = new Set(run.messages.map((message) => `message-${message.id}`));
    for (const path of graph.querySelectorAll(".edge path")) {
        const row = rowOfShape(path.closest(".edge") ?? path);
        if (row && keyMessages.has(row))
            path.after(makeShape("path", { class: "grip", d: path.getAttribute("d") ?? "" }));
    }
}

/**
 * Where the events end, in the picture's units. The legend below them is never veiled.
 * @param {SVGSVGElement} picture
 */
function endOfEvents(picture) {
    const frame = picture.getBoundingClientRect();
    let bottom = frame.top;
    for (const shape of picture.querySelectorAll("g[class*='-']"))
        bottom = Math.max(bottom, shape.getBoundingClientRect().bottom);
    return ((bottom - frame.top) * picture.viewBox.baseVal.width) / (frame.width || 1) + 2;
}

/** @param {number} index */
function loadPart(index) {
    /** @type {{picture: Parameters<typeof parsePicture>[0], anchors: [number, number][]}} */
    const part = JSON.parse(timelineParts[index].script.textContent ?? "");
    const picture = parsePicture(part.picture);
    const graph = /** @type {SVGGElement} */ (picture.querySelector("g"));
    const { width } = picture.viewBox.baseVal;
    addGrips(graph);
    const veil = makeShape("rect", { class: "veil", width });
    const cursor = makeShape("line", { class: "cursor", x2: width });
    const spotlight = makeShape("g", {
        class: "spotlight",
        transform: graph.getAttribute("transform") ?? "",
    });
    picture.append(veil, cursor, spotlight);

    // It fills the panel, unless its type would be too small or too large.
    const size = `clamp(${width / 27}em, 100%, ${width / 15}em)`;
    picture.style.width = size;
    byId("timeline").replaceChildren(picture);
    const heading = makeHeading(picture, graph);
    heading.style.width = size;
    picture.style.marginTop = `calc(${-HEADING_HEIGHT / width} * ${size})`;
    picture.before(heading);

    // Within one instant the PEs take turns, but the veil should only ever move down.
    let lowest = 0;
    const anchors = part.anchors.map(([seq, y]) => ({ seq, y: (lowest = Math.max(lowest, y)) }));
    return { index, graph, veil, cursor, spotlight, anchors, width, end: endOfEvents(picture) };
}

/** @type {ReturnType<typeof loadPart> | undefined} */
let shownPart;
let widestPart = 1;

/** @param {Element} spotlight */
function keepInSightSideways(spotlight) {
    const panel = byId("timeline");
    const frame = panel.getBoundingClientRect();
    const place = spotlight.getBoundingClientRect();
    if (place.width > 0 && (place.left < frame.left || place.right > frame.right))
        panel.scrollLeft += (place.left + place.right - frame.left - frame.right) / 2;
}

/** @param {import("./run.js").Moment} moment */
export function showTimeline({ step }) {
    const index = Math.max(0, countUntil(timelineParts, step.seq) - 1);
    if (shownPart?.index !== index) shownPart = loadPart(index);
    const { graph, veil, cursor, spotlight, anchors, width, end } = shownPart;
    const pageRem = innerWidth / parseFloat(getComputedStyle(document.documentElement).fontSize);
    const layout = document.querySelector("main")?.classList;
    // Parts differ in width, and the panels should not jump about between them.
    widestPart = Math.max(widestPart, width);
    layout?.toggle("wide", pageRem / widestPart < LEAST_REM_PER_POINT);
    byId("timeline-part").textContent =
        timelineParts.length > 1 ? `part ${index + 1} of ${timelineParts.length}` : "";

    const isOver = step.seq === Number.MAX_SAFE_INTEGER;
    const y = (latest(anchors, step.seq)?.y ?? (anchors[0]?.y ?? HEADING_HEIGHT) - 22) + 10;
    veil.setAttribute("y", String(y));
    veil.setAttribute("height", String(isOver ? 0 : Math.max(0, end - y)));
    cursor.setAttribute("transform", `translate(0 ${y})`);
    cursor.setAttribute("opacity", isOver ? "0" : "1");
    const shapes = step.row ? [...graph.getElementsByClassName(step.row)] : [];
    // A call that has only begun must not give away how it ends.
    const now = cursor.getBoundingClientRect().top;
    const lit = shapes.filter(
        (shape) => step.topic !== "call" || shape.getBoundingClientRect().top < now,
    );
    spotlight.replaceChildren(...lit.map((shape) => shape.cloneNode(true)));
    keepInSight(byId("timeline"), cursor.getBoundingClientRect(), 0.2, 0.55);
    keepInSightSideways(spotlight);
}

/** @param {(row: string) => void} choose is given the class of the row that was clicked */
export function onTimelineClick(choose) {
    byId("timeline").addEventListener("click", (event) => {
        const shape = /** @type {Element} */ (event.target).closest(".node, .edge");
        const row = shape && rowOfShape(shape);
        if (row) choose(row);
    });
}
