// The keys and buttons, and the drawing of a step in every panel.
import { hasBytes, showBytes } from "./bytes.js";
import { byId, make } from "./dom.js";
import { focusSearch, follow, goToLine, goToMatch, goToPart, goToPlace } from "./find.js";
import { search, showFinders, showGoTo, startFinders } from "./find.js";
import { panels, scrollsPanel, startLayout, zoom } from "./layout.js";
import { formatTime, showNarration } from "./narration.js";
import { showOverview, startOverview } from "./overview.js";
import { onKeysChoice, showPes } from "./pes.js";
import { addressOfStep, followAddress, go, nextAmong, ownsAddress, pause } from "./playhead.js";
import { playhead, seek, speedChoice, togglePlay } from "./playhead.js";
import { run } from "./run.js";
import { onSourceClick, showSource } from "./source.js";
import { onMachineChoice, showStates } from "./states.js";
import { onTimelineClick, showTimeline } from "./timeline.js";

/** @typedef {import("./run.js").Step} Step */

const MAX_LANDMARKS = 100;
/** @type {Record<string, string | undefined>} */
const LANDMARK_SIGNS = { note: "\u25bc", fault: "\u25c6", finding: "\u2716" };

const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

function showControls() {
    const { step, route } = playhead;
    scrubber.value = String(step.index + 1);
    byId("position").textContent = `step ${step.index + 1} of ${run.steps.length}`;
    if (ownsAddress) byId("position").setAttribute("href", addressOfStep());
    for (const id of ["first", "back"]) byId(id).toggleAttribute("disabled", !nextAmong(route, -1));
    for (const id of ["forward", "last"])
        byId(id).toggleAttribute("disabled", !nextAmong(route, 1));
}

/** The sentence and the source come first, since the others get the room that they leave. */
function draw() {
    const { step, followed } = playhead;
    showNarration(step, search.pattern);
    showControls();
    showFinders();
    showOverview(step, followed);
    showSource(step);
    showTimeline(step);
    showPes(step, followed);
    showStates(step);
    // A disabled button that keeps the focus swallows the keys.
    if (document.activeElement?.matches(":disabled")) leaveFocus();
}

function leaveFocus() {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** @param {Step} step */
function isAnotherTime(step) {
    return step.time_ns !== playhead.step.time_ns;
}

/** @param {Step} step */
function isLandmark(step) {
    return step.topic in LANDMARK_SIGNS;
}

/** @param {number} change */
function changeSpeed(change) {
    const index = speedChoice.selectedIndex + change;
    speedChoice.selectedIndex = Math.max(0, Math.min(speedChoice.length - 1, index));
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
    ArrowRight: () => go(nextAmong(playhead.route, 1)),
    ArrowLeft: () => go(nextAmong(playhead.route, -1)),
    PageDown: () => go(nextAmong(playhead.route, 1)),
    PageUp: () => go(nextAmong(playhead.route, -1)),
    ArrowDown: () => seek(1, isAnotherTime),
    ArrowUp: () => seek(-1, isAnotherTime),
    n: () => seek(1, isLandmark),
    p: () => seek(-1, isLandmark),
    Home: () => go(playhead.route[0]),
    End: () => go(playhead.route.at(-1)),
    "]": () => goToPart(1),
    "[": () => goToPart(-1),
    "/": focusSearch,
    ".": () => goToMatch(1),
    ",": () => goToMatch(-1),
    g: showGoTo,
    f: () => follow(playhead.followed === null && playhead.step.pe >= 0 ? playhead.step.pe : null),
    " ": togglePlay,
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
    b: () => {
        pause();
        showBytes(playhead.step.row);
    },
    ...Object.fromEntries(panels.map((panel, i) => [i + 1, () => zoom(panel)])),
    Escape: () => {
        leaveFocus();
        zoom(undefined);
    },
    "?": () => {
        pause();
        /** @type {HTMLDialogElement} */ (byId("help")).showModal();
    },
};

/**
 * Whether the key means something to what has the focus.
 * @param {KeyboardEvent} event
 */
function isForFocus(event) {
    const { target, key } = event;
    if (target instanceof HTMLButtonElement) return key === " ";
    if (target instanceof HTMLSelectElement) return ["ArrowUp", "ArrowDown", " "].includes(key);
    return target === byId("search") ? key !== "Escape" : scrollsPanel(event);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const isTaken =
        event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (!action || isTaken || isForFocus(event)) return;
    event.preventDefault();
    action();
}

function addLandmarks() {
    const steps = run.steps.filter(isLandmark);
    for (const step of [...steps.slice(0, -1).slice(0, MAX_LANDMARKS), ...steps.slice(-1)]) {
        const mark = make("button", step.topic, LANDMARK_SIGNS[step.topic] ?? "");
        mark.title = `${formatTime(step.time_ns)}: ${step.text}`;
        mark.tabIndex = -1;
        mark.style.left = `${(100 * step.index) / Math.max(1, run.steps.length - 1)}%`;
        mark.addEventListener("click", () => go(step));
        byId("landmarks").append(mark);
    }
}

/** @param {string} row */
function chooseRow(row) {
    go(run.steps.find((step) => step.row === row));
    if (hasBytes(row)) showBytes(row);
}

/** Each of these buttons does what a key does. */
const BUTTON_KEYS = {
    first: "Home",
    back: "ArrowLeft",
    play: " ",
    forward: "ArrowRight",
    last: "End",
    "bytes-button": "b",
    "go-to-button": "g",
    "help-button": "?",
};

function start() {
    playhead.redraw = draw;
    for (const [id, key] of Object.entries(BUTTON_KEYS))
        byId(id).addEventListener("click", () => KEYS[key]?.());
    for (const dialog of document.querySelectorAll("dialog")) {
        dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
        dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
    }
    scrubber.max = String(run.steps.length);
    scrubber.addEventListener("input", () => go(run.steps[Number(scrubber.value) - 1]));
    addEventListener("keydown", onKey);
    addEventListener("hashchange", followAddress);
    addEventListener("resize", draw);
    onTimelineClick(chooseRow);
    onSourceClick(goToLine);
    onMachineChoice(draw);
    onKeysChoice(draw);
    addLandmarks();
    startLayout();
    startOverview(goToPlace);
    startFinders();
    followAddress();
}

byId("settings").title = byId("settings").textContent = run.settings;
if (run.steps.length) start();
else byId("sentence").textContent = "Nothing happens in this part of the run.";
