// The program's text, with a badge on the line where each PE is.
import { byId, keepInSight, make, makeBadge } from "./dom.js";
import { group, positionsOf, run } from "./run.js";

const MAX_BADGES = 2;
/** A longer file is shown only around the current line. */
const MAX_LINES = 600;

const linesOfFile = new Map(
    run.sources.map((source) => [source.id, (source.text ?? "").trimEnd().split("\n")]),
);

/** @type {{file: number, first: number, rows: HTMLElement[], marked: HTMLElement[]}} */
let shownSource = { file: -1, first: 0, rows: [], marked: [] };

/**
 * @param {number} file
 * @param {number} line
 */
function loadSource(file, line) {
    const lines = linesOfFile.get(file) ?? [];
    const first = lines.length > MAX_LINES ? Math.max(1, line - MAX_LINES / 2) : 1;
    const rows = lines.slice(first - 1, first - 1 + MAX_LINES).map((text, i) => {
        const row = make(
            "div",
            /^\s*(#( |$)|\/[/*]|\* )/.test(text) ? "line comment" : "line",
            make("span", "number", String(first + i)),
            make("span", "code", text),
            make("span", "badges"),
        );
        row.dataset.line = String(first + i);
        return row;
    });
    byId("source").replaceChildren(...rows);
    const path = run.sources.find((source) => source.id === file)?.path ?? "";
    byId("source-name").textContent = path.slice(path.lastIndexOf("/") + 1);
    shownSource = { file, first, rows, marked: [] };
}

/**
 * @param {import("./run.js").Position[]} positions all on one line
 * @param {number} acting
 */
function makeBadges(positions, acting) {
    positions.sort((a, b) => Number(b.pe === acting) - Number(a.pe === acting));
    const badges = positions
        .slice(0, MAX_BADGES)
        .map(({ pe, thread }) =>
            makeBadge(thread ? `PE ${pe} T${thread}` : `PE ${pe}`, pe === acting),
        );
    if (positions.length > MAX_BADGES)
        badges.push(makeBadge(`+${positions.length - MAX_BADGES}`, false));
    return badges;
}

/**
 * @param {number} line
 * @param {string} className
 */
function markLine(line, className) {
    const row = shownSource.rows[line - shownSource.first];
    row?.classList.add(className);
    if (row) shownSource.marked.push(row);
    return row;
}

/** @param {import("./run.js").Moment} moment */
export function showSource({ step }) {
    const hasLine = step.line > 0;
    const file = hasLine ? Math.max(0, step.file) : Math.max(0, shownSource.file);
    if (file !== shownSource.file || (hasLine && !shownSource.rows[step.line - shownSource.first]))
        loadSource(file, step.line);
    for (const row of shownSource.marked.splice(0)) {
        row.classList.remove("occupied", "current");
        row.lastElementChild?.replaceChildren();
    }

    const positions = run.pes
        .flatMap(({ pe }) => positionsOf(pe, step.seq))
        .filter((position) => position.line && (position.file ?? 0) === file);
    for (const [line, here] of group(positions, (position) => position.line ?? 0))
        markLine(line, "occupied")?.lastElementChild?.append(...makeBadges(here, step.pe));
    const current = hasLine ? markLine(step.line, "current") : undefined;
    if (current) keepInSight(byId("source"), current.getBoundingClientRect(), 0.1, 0.35);
}

/** @param {(file: number, line: number) => void} choose */
export function onSourceClick(choose) {
    byId("source").addEventListener("click", (event) => {
        const row = /** @type {Element} */ (event.target).closest(".line");
        if (row instanceof HTMLElement && getSelection()?.isCollapsed !== false)
            choose(shownSource.file, Number(row.dataset.line));
    });
}
