// The program's text, with a badge on the line where each thread is.
import { byId, keepInSight, make, makeBadge } from "./dom.js";
import { fileNameOf, group, run } from "./run.js";
import { colourLines } from "./syntax.js";
import { actingThread, hasCrashed, hasThreads, positionBegunBy, positionsOf } from "./threads.js";

/** @typedef {import("./run.js").Step} Step */
/** @typedef {{file: number, line: number}} Place */

const MAX_BADGES = 2;
/** A longer file is shown only around the current line. */
const MAX_LINES = 600;

/** @type {Map<number, (Node | string)[][]>} */
const colouredFiles = new Map();

/** @type {{file: number, first: number, rows: HTMLElement[], marked: Element[]}} */
let shownSource = { file: -1, first: 0, rows: [], marked: [] };

/** @param {number} file */
function linesOf(file) {
    const { path = "", text = "" } = run.sources.find((source) => source.id === file) ?? {};
    const lines =
        colouredFiles.get(file) ?? colourLines((text ?? "").trimEnd(), /\.[ch]$/.test(path));
    colouredFiles.set(file, lines);
    return lines;
}

/** @param {Place} place */
function makeLine({ file, line }) {
    const row = make(
        "div",
        "line",
        make("span", "number", String(line)),
        make("span", "code", ...(linesOf(file)[line - 1] ?? [])),
        make("span", "badges"),
    );
    Object.assign(row.dataset, { file, line });
    return row;
}

/** @param {Place} place */
function loadSource({ file, line }) {
    const count = linesOf(file).length;
    const first = count > MAX_LINES ? Math.max(1, line - MAX_LINES / 2) : 1;
    const length = Math.min(MAX_LINES, count + 1 - first);
    const rows = Array.from({ length }, (_, i) => makeLine({ file, line: first + i }));
    byId("source").replaceChildren(make("div", "listing", ...rows));
    byId("source-name").textContent = fileNameOf(file);
    shownSource = { file, first, rows, marked: [] };
}

/**
 * A line that is not in the panel is added at its end, for this step.
 * @param {Place} place
 * @param {string} className
 */
function markLine(place, className) {
    let row = place.file === shownSource.file && shownSource.rows[place.line - shownSource.first];
    if (!row) {
        row = makeLine(place);
        row.classList.add("guest");
        row.lastElementChild?.append(make("small", "", fileNameOf(place.file)));
        byId("source").firstElementChild?.append(row);
    }
    row.classList.add(className);
    shownSource.marked.push(row);
    return row;
}

function unmarkLines() {
    for (const row of shownSource.marked.splice(0)) {
        if (row.classList.contains("guest")) row.remove();
        row.className = "line";
        row.lastElementChild?.replaceChildren();
    }
}

/**
 * @param {import("./run.js").Position[]} positions all on one line
 * @param {Step} step
 */
function makeBadges(positions, step) {
    /** @param {import("./run.js").Position} position */
    const acts = ({ pe, thread }) => pe === step.pe && thread === actingThread(step);
    positions.sort((a, b) => Number(acts(b)) - Number(acts(a)));
    const badges = positions.slice(0, MAX_BADGES).map((position) => {
        const { pe, thread } = position;
        const lane = thread !== null && (thread > 0 || hasThreads(pe)) ? ` T${thread}` : "";
        const badge = makeBadge(`PE ${pe}${lane}`, acts(position));
        badge.classList.toggle("crashed", hasCrashed(pe, step.seq));
        return badge;
    });
    if (positions.length > MAX_BADGES)
        badges.push(makeBadge(`+${positions.length - MAX_BADGES}`, false));
    return badges;
}

/** @param {Step} step */
function markThreads(step) {
    const { file, first, rows } = shownSource;
    const begun = positionBegunBy(step);
    const positions = run.pes
        .flatMap(({ pe }) => positionsOf(pe, step.seq))
        .concat(begun?.thread === null ? [begun] : [])
        .filter((position) => (position.file ?? 0) === file && rows[(position.line ?? 0) - first]);
    for (const [line, here] of group(positions, (position) => position.line ?? 0))
        markLine({ file, line }, "occupied").lastElementChild?.append(...makeBadges(here, step));
}

/**
 * The two accesses of a race. A trace has the earlier one only in the words of the finding, which
 * sim/check/race_report.c writes.
 * @param {Step} step
 */
function accessesOfRace({ topic, text }) {
    const [title, claim = ""] = text.split("\n");
    if (topic !== "finding" || !title.startsWith("Finding: race")) return [];
    return [...claim.matchAll(/(PE \d+(?: thread \d+)?'s .+?) at (?:(.+?) )??line (\d+)/g)].map(
        ([, who, name, line]) => ({
            who,
            file: run.sources.find(({ id }) => id > 0 && fileNameOf(id) === name)?.id ?? 0,
            line: Number(line),
        }),
    );
}

/**
 * Folds away what lies between two lines, if the panel has no room for it.
 * @param {Element[]} pair
 */
function bringTogether([upper, lower]) {
    if (!lower) return;
    const height = lower.getBoundingClientRect().bottom - upper.getBoundingClientRect().top;
    if (height <= byId("source").clientHeight) return;
    for (let row = upper.nextElementSibling; row && row !== lower; row = row.nextElementSibling) {
        row.classList.add("folded");
        shownSource.marked.push(row);
    }
}

/** @param {Step} step */
export function showSource(step) {
    const hasLine = step.line > 0;
    const file = hasLine ? step.file : Math.max(0, shownSource.file);
    if (file !== shownSource.file || (hasLine && !shownSource.rows[step.line - shownSource.first]))
        loadSource({ file, line: step.line });
    unmarkLines();
    byId("source").dataset.topic = step.topic;

    const accesses = accessesOfRace(step);
    if (step.topic !== "phase" && !accesses.length) markThreads(step);
    for (const access of accesses)
        markLine(access, "racing").lastElementChild?.append(make("span", "badge", access.who));
    if (hasLine) markLine(step, "current");

    const panel = byId("source");
    if (accesses.length) bringTogether([...panel.querySelectorAll(".racing")]);
    const places = [".current", ".racing", ".line:has(.acting)"]
        .flatMap((selector) => [...panel.querySelectorAll(selector)])
        .map((row) => row.getBoundingClientRect());
    keepInSight(panel, places, { slack: panel.clientHeight / 10 });
}

/** @param {(place: Place) => void} choose */
export function onSourceClick(choose) {
    byId("source").addEventListener("click", (event) => {
        const row = /** @type {Element} */ (event.target).closest(".line");
        if (row instanceof HTMLElement && getSelection()?.isCollapsed !== false)
            choose({ file: Number(row.dataset.file), line: Number(row.dataset.line) });
    });
}
