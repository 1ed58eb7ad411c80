// The timeline. What has happened is in full colour, over a faint copy of all. It comes in parts, of
// which the page holds one at a time.
import { byId, keepInSight, legibleScale, make, makeShape } from "./dom.js";
import { countUntil, group, latest, run } from "./run.js";
import { LABEL_POINTS, paintMark, readSketch } from "./sketch.js";
import { pageData, unpack } from "./unpack.js";

/** @typedef {import("./sketch.js").Mark} Mark */

/** In points, from viz/timeline/layout.h: the times lie between these two, and the rest beyond. */
const AXIS_LEFT = 22;
const AXIS_RIGHT = 116;
const HALF_ROW = 10;

/** @type {{seq: number, sketch: number[]}[]} */
export const timelineParts = pageData.timeline;

/** @param {number} seq */
export function partOfEvent(seq) {
    return Math.max(0, countUntil(timelineParts, seq) - 1);
}

/**
 * A piece of the picture. The names of the PEs and the times are pieces that stay in sight.
 * @param {string} className
 * @param {number[]} edges left, top, right and bottom
 * @param {SVGElement[]} shapes
 */
function makePiece(className, [left, top, right, bottom], shapes) {
    const [width, height] = [right - left, bottom - top];
    const piece = makeShape("svg", {
        class: className,
        viewBox: `${left} ${top} ${width} ${height}`,
    });
    piece.style.width = `calc(${width} * var(--point))`;
    piece.style.height = `calc(${height} * var(--point))`;
    piece.append(...shapes);
    return piece;
}

/**
 * @param {string} className
 * @param {SVGElement[]} shapes
 */
function makeLayer(className, shapes) {
    const layer = makeShape("g", { class: className });
    layer.append(...shapes);
    return layer;
}

/**
 * A wide, unseen copy of an arrow, which is easier to hit.
 * @param {Mark} mark
 */
function makeGrip(mark) {
    const grip = paintMark(mark);
    grip.classList.add("grip");
    return grip;
}

/** @param {number} index */
function loadPart(index) {
    const { marks, anchors } = readSketch(unpack(timelineParts[index].sketch));
    const layers = group(marks, (mark) => mark.layer);
    /** @param {string} layer */
    const marksOf = (layer) => layers.get(layer) ?? [];
    /** @param {string[]} names */
    const bottomOf = (...names) => Math.max(0, ...names.flatMap(marksOf).map((m) => m.bottom)) + 2;
    const right = Math.max(...marks.map((mark) => mark.right)) + 2;
    const [top, bottom] = [bottomOf("heading"), bottomOf("ground", "axis", "events")];

    const events = marksOf("events").map((mark) => ({ mark, shape: paintMark(mark) }));
    const clip = makeShape("rect", { width: right });
    const past = makeShape("clipPath", { id: "past" });
    past.append(clip);
    const cursor = makeShape("line", { class: "cursor", x2: right });
    const glow = makeLayer("glow", []);
    const arrows = marksOf("events").filter((mark) => mark.kind === "curve");
    const body = [
        past,
        ...marksOf("ground").map(paintMark),
        ...arrows.map(makeGrip),
        makeLayer("ghost", marksOf("events").map(paintMark)),
        cursor,
        glow,
        makeLayer(
            "live",
            events.map((event) => event.shape),
        ),
    ];
    /** @type {(layer: string, edges: number[]) => SVGElement} */
    const pieceOf = (layer, edges) => makePiece(layer, edges, marksOf(layer).map(paintMark));
    const heading = pieceOf("heading", [AXIS_RIGHT, 8, right, top]);
    const axis = pieceOf("axis", [AXIS_LEFT, top, AXIS_RIGHT, bottom]);
    const picture = makePiece("events", [AXIS_RIGHT, top, right, bottom], body);
    const legend = pieceOf("legend", [AXIS_LEFT, bottom, right, bottomOf("legend") + HALF_ROW]);
    const sheet = make("div", "sheet", make("div", "corner"), heading, axis, picture, legend);
    byId("timeline").replaceChildren(sheet);

    // Within one instant the PEs take turns, but the cursor should only ever move down.
    let lowest = 0;
    const stops = anchors.map((at) => ({ ...at, lowest: (lowest = Math.max(lowest, at.y)) }));
    const width = right - AXIS_LEFT;
    return { index, events, stops, clip, cursor, glow, heading, axis, picture, top, width };
}

/** @typedef {ReturnType<typeof loadPart>} ShownPart */

/** @type {ShownPart | undefined} */
let shownPart;
/** Parts differ in width, and the type should not jump in size between them. */
let widestPart = 1;

/**
 * Shows what has happened by a step, and lights up its row. The glow lies under the shapes, which
 * so keep their colours.
 * @param {ShownPart} part
 * @param {import("./run.js").Step} step
 * @param {number} y of the cursor
 */
function reveal({ events, glow }, step, y) {
    const lit = [];
    let lastLabelled = "";
    for (const event of events) {
        const { mark, shape } = event;
        const isLit = mark.row === step.row && mark.first <= step.seq;
        // A call that has only begun must not give away how it ends.
        const isWhole = mark.last <= step.seq || (isLit && step.topic !== "call");
        const isLabel = mark.kind === "label";
        // The lines of a label come together.
        const isBelow = isLabel && !isWhole && mark.bottom > y && mark.row !== lastLabelled;
        const isHidden = mark.first > step.seq || isBelow;
        lastLabelled = isLabel && !isHidden ? mark.row : "";
        shape.classList.toggle("future", isHidden);
        shape.classList.toggle("under-way", !isHidden && !isWhole && !isLabel);
        shape.classList.toggle("lit", isLit);
        if (isLit && !isHidden) lit.push(event);
    }
    const outlined = lit.filter(({ mark }) => mark.kind !== "label");
    glow.replaceChildren(...outlined.map(({ shape }) => shape.cloneNode(true)));
    return lit;
}

/**
 * @param {ShownPart} part
 * @param {number} pe
 */
function nameOfColumn({ heading }, pe) {
    return [...heading.querySelectorAll("text")].find((name) => name.textContent === `PE ${pe}`);
}

/**
 * Keeps in sight the step's place on its lifeline, and as much of what is lit as there is room for.
 * @param {ShownPart} part
 * @param {import("./run.js").Step} step
 * @param {ShownPart["events"]} lit
 * @param {number} y of the step, in the window's coordinates
 */
function followStep(part, step, lit, y) {
    const fresh = lit.filter(({ mark }) => mark.first === step.seq && mark.last === step.seq);
    const column = nameOfColumn(part, step.pe)?.getBoundingClientRect();
    const here = { left: column?.left ?? NaN, right: column?.right ?? NaN, top: y, bottom: y };
    const boxes = [...fresh, ...lit].map(({ shape }) => shape.getBoundingClientRect());
    const frame = byId("timeline").getBoundingClientRect();
    keepInSight(byId("timeline"), [here, ...boxes], {
        top: part.heading.getBoundingClientRect().height,
        left: part.axis.getBoundingClientRect().width,
        slack: frame.height / 8,
    });
}

/** @param {import("./run.js").Step} step */
export function showTimeline(step) {
    const index = partOfEvent(step.seq);
    if (shownPart?.index !== index) shownPart = loadPart(index);
    const { events, stops, clip, cursor, picture, top } = shownPart;
    const panel = byId("timeline");
    widestPart = Math.max(widestPart, shownPart.width);
    const scale = legibleScale(panel, LABEL_POINTS, (panel.clientWidth - 1) / widestPart);
    panel.style.setProperty("--point", `${scale}px`);

    const isOver = step.seq === Number.MAX_SAFE_INTEGER;
    const stop = latest(stops, step.seq);
    const y = events
        .filter(({ mark }) => mark.first === mark.last && mark.last <= step.seq)
        .reduce(
            (y, { mark }) => Math.max(y, mark.bottom + 2),
            stop ? stop.lowest + HALF_ROW : (stops[0]?.y ?? top) - HALF_ROW,
        );
    clip.setAttribute("height", isOver ? "1e6" : String(y));
    cursor.setAttribute("transform", `translate(0 ${isOver ? -1 : y})`);
    const lit = reveal(shownPart, step, y);
    followStep(
        shownPart,
        step,
        lit,
        picture.getBoundingClientRect().top + ((stop?.y ?? y) - top) * scale,
    );

    const isDrawn = step.pe < 0 || nameOfColumn(shownPart, step.pe);
    byId("timeline-remark").textContent = isDrawn ? "" : `PE ${step.pe} is not drawn: see --pes`;
    byId("parts").hidden = timelineParts.length === 1 && !run.cutSeq;
    byId("timeline-part").textContent = `part ${index + 1} of ${timelineParts.length}`;
    byId("part-back").toggleAttribute("disabled", index === 0);
    byId("part-on").toggleAttribute("disabled", index + 1 === timelineParts.length && !run.cutSeq);
}

/** @param {(row: string) => void} choose is given the row that was clicked */
export function onTimelineClick(choose) {
    byId("timeline").addEventListener("click", (event) => {
        const shape = /** @type {Element} */ (event.target).closest("[data-row]");
        if (shape) choose(shape.getAttribute("data-row") ?? "");
    });
}
