// The profile of the run, at true scale, as a map to jump from. viz/player/overview.c writes it.
import { byId, make, makeShape } from "./dom.js";
import { formatTime } from "./narration.js";
import { countUntil, lastStepInFull, run } from "./run.js";
import { partOfEvent, timelineParts } from "./timeline.js";
import { pageData } from "./unpack.js";

/** @typedef {import("./run.js").Step} Step */

/**
 * Each slice of a row has as many letters, from the bottom up, for what was done in it.
 * @type {{from_ns: number, span_ns: number, slices: number,
 *     pursuits: {letter: string, colour: string, meaning: string, ns: number}[],
 *     rows: {first: number, last: number, letters: string}[]}}
 */
const profile = pageData.overview;

export const hasOverview = run.hasTimes && profile.span_ns > 0;

/** @param {number} time_ns */
function shareOfRun(time_ns) {
    return Math.max(0, Math.min(1, (time_ns - profile.from_ns) / profile.span_ns));
}

/**
 * @param {HTMLElement} element
 * @param {number} from_ns
 * @param {number} to_ns
 */
function spanTimes(element, from_ns, to_ns) {
    element.style.left = `${100 * shareOfRun(from_ns)}%`;
    element.style.width = `${100 * (shareOfRun(to_ns) - shareOfRun(from_ns))}%`;
}

/** @param {string} letters */
function paintRow(letters) {
    const height = letters.length / profile.slices;
    /** @type {Record<string, string>} */
    const outlines = {};
    // Equal slices that follow each other are painted as one.
    for (const same of letters.matchAll(new RegExp(`(.{${height}})\\1*`, "g"))) {
        const [x, width] = [same.index / height, same[0].length / height];
        for (const stack of same[1].matchAll(/(\S)\1*/g))
            outlines[stack[1]] =
                (outlines[stack[1]] ?? "") +
                `M${x} ${height - stack.index}h${width}v-${stack[0].length}h-${width}z`;
    }
    const viewBox = `0 0 ${profile.slices} ${height}`;
    const picture = makeShape("svg", { viewBox, preserveAspectRatio: "none" });
    for (const { letter, colour } of profile.pursuits)
        if (outlines[letter])
            picture.append(makeShape("path", { d: outlines[letter], fill: colour }));
    return picture;
}

function makeLegend() {
    const whole_ns = profile.pursuits.reduce((sum, pursuit) => sum + pursuit.ns, 0);
    return profile.pursuits
        .map((pursuit) => ({ ...pursuit, percent: Math.round((100 * pursuit.ns) / whole_ns) }))
        .filter(({ percent }) => percent > 0)
        .sort((a, b) => b.ns - a.ns)
        .map(({ colour, meaning, percent }) => {
            const swatch = make("i", "");
            swatch.style.background = colour;
            return make("span", "", swatch, `${percent}% ${meaning.replace(/.*: /, "")}`);
        });
}

/**
 * Puts a tick at the time of each step.
 * @param {string} id of a path
 * @param {Step[]} steps
 */
export function showTicks(id, steps) {
    const places = new Set(steps.map((step) => Math.round(1000 * shareOfRun(step.time_ns))));
    byId(id).setAttribute("d", [...places].map((x) => `M${x} 0v1`).join(""));
}

/**
 * @param {Step} step
 * @param {number | null} followed
 */
export function showOverview(step, followed) {
    if (!hasOverview) return;
    spanTimes(byId("overview-now"), step.time_ns, step.time_ns);
    const part = partOfEvent(step.seq);
    const [from_ns, to_ns] = [part, part + 1].map((index) => {
        const seq = timelineParts[index]?.seq ?? Infinity;
        return (run.steps[countUntil(run.steps, seq - 1)] ?? lastStepInFull).time_ns;
    });
    byId("overview-part").hidden = timelineParts.length === 1;
    spanTimes(byId("overview-part"), from_ns, to_ns);
    profile.rows.forEach(({ first, last }, i) => {
        const isOther = followed !== null && (followed < first || followed > last);
        byId("overview-rows").children[i].classList.toggle("other", isOther);
    });
}

/** @param {PointerEvent} event */
function placeOfPointer(event) {
    const frame = byId("overview-map").getBoundingClientRect();
    const share = Math.max(0, Math.min(1, (event.clientX - frame.left) / frame.width));
    const index = Math.floor((profile.rows.length * (event.clientY - frame.top)) / frame.height);
    const row = profile.rows[Math.max(0, Math.min(profile.rows.length - 1, index))];
    return { time_ns: Math.round(profile.from_ns + share * profile.span_ns), row };
}

/** @param {{first: number, last: number}} row */
function nameRow({ first, last }) {
    return first === last ? `PE ${first}` : `PE ${first}..${last}`;
}

/** @param {(time_ns: number, pes: {first: number, last: number}) => void} choose */
export function startOverview(choose) {
    if (!hasOverview) return;
    const end_ns = profile.from_ns + profile.span_ns;
    byId("overview").style.setProperty("--rows", String(profile.rows.length));
    byId("overview").classList.toggle("crowded", profile.rows.length > 4);
    byId("overview-rows").append(...profile.rows.map((row) => paintRow(row.letters)));
    byId("overview-names").append(...profile.rows.map((row) => make("span", "", nameRow(row))));
    byId("overview-legend").append(...makeLegend());
    byId("overview-span").textContent = `${formatTime(profile.from_ns)} to ${formatTime(end_ns)}`;
    byId("overview-beyond").hidden = !run.cutSeq;
    spanTimes(byId("overview-beyond"), lastStepInFull.time_ns, end_ns);
    showTicks(
        "trouble-ticks",
        run.steps.filter(({ topic }) => ["finding", "fault"].includes(topic)),
    );

    const map = byId("overview-map");
    /** @param {PointerEvent} event */
    const onPointer = (event) => {
        const { time_ns, row } = placeOfPointer(event);
        map.title = `${nameRow(row)} at ${formatTime(time_ns)}`;
        if (map.hasPointerCapture(event.pointerId)) choose(time_ns, row);
    };
    map.addEventListener("pointerdown", (event) => {
        map.setPointerCapture(event.pointerId);
        onPointer(event);
    });
    map.addEventListener("pointermove", onPointer);
}
