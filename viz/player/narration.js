// The sentence of the current step, under the teacher's latest note.
import { hasBytes } from "./bytes.js";
import { byId, make } from "./dom.js";
import { lastStepInFull, latest, run } from "./run.js";

const noteSteps = run.steps.filter((step) => step.topic === "note");

/**
 * As the timeline writes it.
 * @param {number} time_ns
 */
export function formatTime(time_ns) {
    if (!run.hasTimes) return "no times";
    if (time_ns >= 1e9) return `${(time_ns / 1e9).toFixed(3)} s`;
    return time_ns >= 1e6 ? `${(time_ns / 1e6).toFixed(3)} ms` : `${(time_ns / 1e3).toFixed(3)} us`;
}

/**
 * How to see what lies beyond a page that is cut short.
 * @param {number} time_ns
 */
export function adviceBeyondPage(time_ns) {
    if (!run.hasTimes) return "The log is longer than this page.";
    return (
        `This page ends at ${formatTime(lastStepInFull.time_ns)}. To go on, make one with ` +
        `pgasim viz TRACE --from ${Math.round(time_ns)}ns -o next.html`
    );
}

/**
 * It stays until the next step.
 * @param {string} words
 */
export function showNotice(words) {
    byId("note").replaceChildren(make("strong", "", words));
}

/**
 * @param {import("./run.js").Step} step
 * @param {RegExp | null} sought
 */
export function showNarration(step, sought) {
    const isAside = ["note", "phase", "finding"].includes(step.topic);
    byId("narration").dataset.topic = step.topic;
    byId("time").textContent = formatTime(step.time_ns);
    byId("topic").textContent = step.topic;
    const pieces = sought ? step.text.split(sought) : [step.text];
    byId("sentence").replaceChildren(
        ...pieces.map((piece, i) => (i % 2 ? make("mark", "", piece) : piece)),
    );
    byId("note").textContent = isAside ? "" : (latest(noteSteps, step.seq)?.text ?? "");
    if (run.cutSeq && step.index >= lastStepInFull.index)
        showNotice(adviceBeyondPage(lastStepInFull.time_ns));
    byId("bytes-button").hidden = !hasBytes(step.row);
    byId("story").scrollTop = 0;
}
