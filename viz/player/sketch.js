// Turns a sketch, as viz/canvas/sketch.h describes it, into SVG.
import { makeShape } from "./dom.js";

/**
 * One thing drawn. It comes about between the events `first` and `last`.
 * @typedef {{kind: string, values: any[], layer: string, row: string, tooltip: string | null,
 *     first: number, last: number, right: number, top: number, bottom: number}} Mark
 */

/** Smaller labels are drawn this large. Their room was measured in a wider font than the page's. */
export const LABEL_POINTS = 15;
const HEAD_LENGTH = 10;

/** @type {Record<string, string>} */
const DASHES = { dashed: "5 2", dotted: "1.5 4" };

/** @type {Record<string, number[][]>} corners, within a square of side 1 */
// prettier-ignore
const POLYGONS = {
    diamond: [[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]],
    triangle: [[0.5, 0], [1, 1], [0, 1]],
    octagon: [[0.3, 0], [0.7, 0], [1, 0.3], [1, 0.7], [0.7, 1], [0.3, 1], [0, 0.7], [0, 0.3]],
};

/** @type {Record<string, string>} with the tip at the origin, pointing right */
const HEADS = {
    normal: "M0 0 -10 3.5 -10 -3.5Z",
    empty: "M0 0 -10 3.5 -10 -3.5Z",
    vee: "M0 0 -10 4 -6 0 -10 0 -6 0 -10 -4Z",
    diamond: "M0 0 -5.5 4 -11 0 -5.5 -4Z",
};

/** @param {any[]} values */
function paintShape([x, y, width, height, fill, border, style, shape]) {
    const paint = {
        fill: fill || "none",
        stroke: border || "none",
        "stroke-dasharray": DASHES[style] ?? "none",
    };
    const corners = POLYGONS[shape]?.map(([u, v]) => [x + u * width, y + v * height]);
    if (corners) return makeShape("polygon", { ...paint, points: corners.join(" ") });
    const rx = shape === "circle" ? width / 2 : style === "rounded" ? 8 : 0;
    return makeShape("rect", { ...paint, x, y, width, height, rx });
}

/** @param {any[]} values */
function paintCurve([x, y, pullX, pullY, tipX, tipY, stroke, width, dashes, head]) {
    const angle = Math.atan2(tipY - pullY, tipX - pullX);
    const short = head ? HEAD_LENGTH : 0;
    const end = [tipX - short * Math.cos(angle), tipY - short * Math.sin(angle)];
    const curve = makeShape("g", { stroke, "stroke-width": width, "stroke-linejoin": "round" });
    const d = `M${x} ${y}Q${pullX} ${pullY} ${end}`;
    curve.append(
        makeShape("path", { d, fill: "none", "stroke-dasharray": DASHES[dashes] ?? "none" }),
    );
    const transform = `translate(${tipX} ${tipY}) rotate(${(angle * 180) / Math.PI})`;
    const fill = head === "empty" ? "white" : stroke;
    if (head) curve.append(makeShape("path", { d: HEADS[head] ?? HEADS.normal, fill, transform }));
    return curve;
}

/** @param {any[]} values */
function paintLabel([x, y, alignment, size, fill, isBold, isBacked, text]) {
    const points = Math.max(size, LABEL_POINTS);
    const label = makeShape("text", {
        x,
        y: y + 0.35 * points,
        fill,
        class: isBacked ? "backed" : "",
        "font-size": points,
        "font-weight": isBold ? "bold" : "normal",
        "text-anchor": ["start", "middle", "end"][alignment],
    });
    label.textContent = text;
    return label;
}

/** @type {Record<string, {paint: (values: any[]) => SVGElement, reach: (v: any[]) => number[]}>} */
const MARK_KINDS = {
    // A reach is a right, a top and a bottom.
    shape: { paint: paintShape, reach: ([x, y, width, height]) => [x + width, y, y + height] },
    curve: { paint: paintCurve, reach: ([x, y, , , tipX, tipY]) => [Math.max(x, tipX), y, tipY] },
    label: { paint: paintLabel, reach: ([x, y]) => [x, y - 9, y + 9] },
};

/** @param {Mark} mark */
export function paintMark(mark) {
    const shape = MARK_KINDS[mark.kind].paint(mark.values);
    if (mark.row) shape.dataset.row = mark.row;
    if (mark.tooltip) shape.appendChild(makeShape("title", {})).textContent = mark.tooltip;
    return shape;
}

/** @param {any[][]} lines */
export function readSketch(lines) {
    /** @type {Mark[]} */
    const marks = [];
    /** @type {{seq: number, y: number}[]} where each event is drawn */
    const anchors = [];
    const context = { layer: "", row: "", tooltip: null, first: 0, last: 0 };
    for (const [kind, ...values] of lines) {
        const [one, other] = values;
        if (kind === "layer") Object.assign(context, { layer: one, row: "", tooltip: null });
        else if (kind === "row") Object.assign(context, { row: one, tooltip: other });
        else if (kind === "when")
            [context.first, context.last] = values.map((seq) => (seq < 0 ? Infinity : seq));
        else if (kind === "anchor") anchors.push({ seq: one, y: other });
        else {
            const [right, top, bottom] = MARK_KINDS[kind].reach(values);
            marks.push({ ...context, kind, values, right, top, bottom });
        }
    }
    return { marks, anchors };
}
