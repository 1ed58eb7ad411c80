// Ways to a far step: by its words, its time, its part of the timeline, or an execution of its line.
import { byId } from "./dom.js";
import { adviceBeyondPage, formatTime, showNotice } from "./narration.js";
import { showTicks } from "./overview.js";
import { go, nextAmong, pause, playhead, setFollowed } from "./playhead.js";
import { countUntil, fileNameOf, lastStepInFull, run } from "./run.js";
import { executionsOf, numberExecutions } from "./threads.js";
import { partOfEvent, timelineParts } from "./timeline.js";

/** @typedef {import("./run.js").Step} Step */

/** @type {Record<string, number>} */
const NS_PER_UNIT = { ns: 1, us: 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, "": 1e3, ms: 1e6, s: 1e9 };

/** @param {string} id */
const fieldOf = (id) => /** @type {HTMLInputElement} */ (byId(id));
const goToDialog = /** @type {HTMLDialogElement} */ (byId("go-to"));

/** @type {{pattern: RegExp | null, matches: Step[]}} */
export const search = { pattern: null, matches: [] };

function findMatches() {
    const words = fieldOf("search").value.trim();
    const literal = words.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+");
    const pattern = words ? new RegExp(`(${literal})`, "i") : null;
    search.pattern = pattern;
    search.matches = pattern ? playhead.route.filter((step) => pattern.test(step.text)) : [];
    showTicks("match-ticks", search.matches);
}

/**
 * Goes to the next of some steps, or else round to the other end.
 * @param {Step[]} steps
 * @param {1 | -1} direction
 */
function goRound(steps, direction) {
    go(nextAmong(steps, direction) ?? steps.at(direction > 0 ? 0 : -1));
}

/** @param {1 | -1} direction */
export function goToMatch(direction) {
    goRound(search.matches, direction);
}

export function focusSearch() {
    pause();
    document.body.classList.add("finding");
    playhead.redraw();
    fieldOf("search").select();
}

/** @param {number | null} pe */
export function follow(pe) {
    setFollowed(pe);
    findMatches();
    const { step, route } = playhead;
    go(route.includes(step) ? step : (nextAmong(route, 1) ?? route.at(-1) ?? step));
}

/** @param {1 | -1} direction */
export function goToPart(direction) {
    const index = partOfEvent(playhead.step.seq) + direction;
    const { route } = playhead;
    if (timelineParts[index])
        go(route[countUntil(route, timelineParts[index].seq - 1)] ?? route.at(-1));
    else if (index > 0 && run.cutSeq) go(lastStepInFull);
}

/**
 * Goes to what some PEs last did by a time, which is what the overview shows them doing then.
 * @param {number} time_ns
 * @param {{first: number, last: number}} pes
 */
export function goToPlace(time_ns, { first, last }) {
    const theirs = playhead.route.filter(({ pe }) => pe < 0 || (pe >= first && pe <= last));
    const steps = theirs.some(({ pe }) => pe >= 0) ? theirs : playhead.route;
    go(steps.filter((step) => step.time_ns <= time_ns).at(-1) ?? steps[0]);
    if (run.cutSeq && time_ns > lastStepInFull.time_ns) showNotice(adviceBeyondPage(time_ns));
}

/**
 * Goes to the line's next execution. A line that only a fault or a finding names has steps too.
 * @param {{file: number, line: number}} place
 */
export function goToLine(place) {
    const executions = executionsOf(place, playhead.followed);
    /** @param {Step} step */
    const isThere = (step) => step.line === place.line && step.file === place.file;
    const steps = executions.length ? executions : playhead.route.filter(isThere);
    goRound(steps, 1);
    if (!steps.length) showNotice(`No step goes back to line ${place.line}.`);
}

/** Those of the step's line by its PE. A PE that only serves another's call may have none. */
function ownExecutions() {
    const { step } = playhead;
    return step.thread >= 0 || step.row.startsWith("store-") ? executionsOf(step, step.pe) : [];
}

/** @param {1 | -1} direction */
function goToExecution(direction) {
    const executions = ownExecutions();
    go(executions[countUntil(executions, playhead.step.seq) - 1 + direction]);
}

export function showFinders() {
    const { step, followed } = playhead;
    const { pattern, matches } = search;
    const place = matches.indexOf(step) + 1;
    const found = place ? `${place} of ${matches.length}` : `${matches.length || "none"} found`;
    byId("matches").textContent = pattern ? found : "";
    for (const id of ["match-back", "match-on"])
        byId(id).toggleAttribute("disabled", !matches.length);
    fieldOf("follow").value = String(followed ?? "");

    const executions = ownExecutions();
    const numbers = [0, ...numberExecutions(executions)];
    const count = countUntil(executions, step.seq);
    const [first, last] = [numbers[count - 1] + 1, numbers[count]];
    byId("executions").hidden = count === 0 || executions.length < 2;
    byId("execution").textContent =
        `execution ${first < last ? `${first}..` : ""}${last} of ${numbers.at(-1)}${run.cutSeq ? "+" : ""}`;
    byId("executions").title = `Executions of line ${step.line} by PE ${step.pe}`;
}

// Each of these gives the step that the user asks for, or else says why there is none.

/** The first step at or after the time. */
function stepAtTime() {
    const [, number, unit] =
        /^(\d+\.?\d*|\.\d+)\s*(\S*)$/.exec(fieldOf("to-time").value.trim()) ?? [];
    const time_ns = Math.round(Number(number) * NS_PER_UNIT[unit?.toLowerCase()]);
    if (Number.isNaN(time_ns)) return "A time is a number with ns, us, ms or s, such as 12.5us.";
    if (run.cutSeq && time_ns > lastStepInFull.time_ns) return adviceBeyondPage(time_ns);
    return (
        playhead.route.find((step) => step.time_ns >= time_ns) ??
        `The last step is at ${formatTime((playhead.route.at(-1) ?? lastStepInFull).time_ns)}.`
    );
}

function stepOfExecution() {
    const [line, number] = ["to-line", "to-execution"].map((id) => Number(fieldOf(id).value || 1));
    const pe = fieldOf("to-pe").value ? Number(fieldOf("to-pe").value) : null;
    const executions = executionsOf({ file: Number(fieldOf("to-file").value), line }, pe);
    const who = pe === null ? "" : ` by PE ${pe}`;
    if (!executions.length)
        return `This page has no call, wait or symmetric store${who} on line ${line}.`;
    const numbers = numberExecutions(executions);
    return (
        (number >= 1 && executions[numbers.findIndex((last) => last >= number)]) ||
        `Line ${line} has executions 1 to ${numbers.at(-1)}${who}.`
    );
}

function stepWithNumber() {
    return (
        run.steps[Number(fieldOf("to-step").value) - 1] ??
        `There are steps 1 to ${run.steps.length}.`
    );
}

export function showGoTo() {
    pause();
    const { step, followed } = playhead;
    if (step.line > 0) fieldOf("to-line").value = String(step.line);
    fieldOf("to-file").value = String(step.file);
    fieldOf("to-pe").value = String(followed ?? "");
    byId("go-to-problem").textContent = "";
    goToDialog.showModal();
    fieldOf(run.hasTimes ? "to-time" : "to-line").select();
}

/**
 * It is no form, since a sandbox may forbid those.
 * @param {string} id of a row of the dialog
 * @param {() => Step | string} find
 */
function startGoToRow(id, find) {
    const submit = () => {
        const found = find();
        if (typeof found === "string") return byId("go-to-problem").replaceChildren(found);
        goToDialog.close();
        go(found);
    };
    byId(id).querySelector("button")?.addEventListener("click", submit);
    byId(id).addEventListener("keydown", (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        submit();
    });
}

function startSearch() {
    byId("search").addEventListener("input", () => {
        pause();
        findMatches();
        playhead.redraw();
    });
    byId("search").addEventListener("keydown", ({ key, shiftKey }) => {
        if (key === "Enter") goToMatch(shiftKey ? -1 : 1);
    });
    byId("find-button").addEventListener("click", () => {
        document.body.classList.toggle("finding");
        playhead.redraw();
    });
}

export function startFinders() {
    for (const { pe } of run.pes)
        for (const id of ["follow", "to-pe"]) byId(id).append(new Option(`PE ${pe}`, String(pe)));
    for (const { id } of run.sources)
        byId("to-file").append(new Option(fileNameOf(id), String(id)));
    byId("to-file").hidden = run.sources.length < 2;
    byId("go-to-time").hidden = !run.hasTimes;
    byId("follow").addEventListener("change", () =>
        follow(fieldOf("follow").value ? Number(fieldOf("follow").value) : null),
    );
    const pagers = { match: goToMatch, part: goToPart, execution: goToExecution };
    for (const [name, move] of Object.entries(pagers)) {
        byId(`${name}-back`).addEventListener("click", () => move(-1));
        byId(`${name}-on`).addEventListener("click", () => move(1));
    }
    startSearch();
    startGoToRow("go-to-time", stepAtTime);
    startGoToRow("go-to-line", stepOfExecution);
    startGoToRow("go-to-step", stepWithNumber);
}
