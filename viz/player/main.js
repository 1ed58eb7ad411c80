// The controls. The page's whole state is one number, the current step, which the address repeats.
import { hasBytes, showBytes } from "./bytes.js";
import { byId, make } from "./dom.js";
import { formatTime, showNarration } from "./narration.js";
import { showPes } from "./pes.js";
import { momentAt, run } from "./run.js";
import { onSourceClick, showSource } from "./source.js";
import { onMachineChoice, showStates } from "./states.js";
import { onTimelineClick, showTimeline } from "./timeline.js";

/** @typedef {import("./run.js").Step} Step */

const MAX_LANDMARKS = 100;
/** @type {Record<string, string | undefined>} */
const LANDMARK_SIGNS = { note: "\u25bc", fault: "\u25c6", finding: "\u2716" };

const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
const panels = [...document.querySelectorAll("main > section")];
const lastIndex = run.steps.length - 1;

let currentIndex = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let playTimer;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let addressTimer;

function draw() {
    const moment = momentAt(currentIndex);
    showNarration(moment);
    showTimeline(moment);
    showSource(moment);
    showPes(moment);
    showStates(moment);
    scrubber.value = String(currentIndex + 1);
    byId("position").textContent = `step ${currentIndex + 1} of ${lastIndex + 1}`;
    byId("position").setAttribute("href", `#step=${currentIndex + 1}`);
    for (const id of ["first", "back"]) byId(id).toggleAttribute("disabled", currentIndex === 0);
    for (const id of ["forward", "last"])
        byId(id).toggleAttribute("disabled", currentIndex === lastIndex);
}

/** @param {number} index */
function show(index) {
    currentIndex = Math.max(0, Math.min(lastIndex, index));
    draw();
    // Browsers refuse to change the address many times a second.
    const updateAddress = () => history.replaceState(null, "", `#step=${currentIndex + 1}`);
    if (addressTimer === undefined) updateAddress();
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
        addressTimer = undefined;
        updateAddress();
    }, 120);
}

function pause() {
    clearTimeout(playTimer);
    playTimer = undefined;
    byId("play").textContent = "Play";
}

/** A long sentence stays for longer. */
function playOn() {
    const readingMs = Math.min(5000, 500 + 22 * run.steps[currentIndex].text.length);
    byId("play").textContent = "Pause";
    playTimer = setTimeout(
        () => {
            show(currentIndex + 1);
            if (currentIndex < lastIndex) playOn();
            else pause();
        },
        readingMs / Number(speed.value),
    );
}

function togglePlay() {
    if (playTimer !== undefined) return pause();
    show(currentIndex === lastIndex ? 0 : currentIndex + 1);
    playOn();
}

/** @param {number} index */
function go(index) {
    pause();
    show(index);
}

/**
 * Goes to the nearest step in a direction that passes a test, or else as far as it can.
 * @param {1 | -1} direction
 * @param {(step: Step) => boolean} passes
 */
function seek(direction, passes) {
    let index = currentIndex + direction;
    while (run.steps[index] && !passes(run.steps[index])) index += direction;
    go(index);
}

/** @param {Step} step */
function isAnotherTime(step) {
    return step.time_ns !== run.steps[currentIndex].time_ns;
}

/** @param {Step} step */
function isLandmark(step) {
    return step.topic in LANDMARK_SIGNS;
}

/** @param {Element | undefined} chosen none, or the one that is enlarged already, shows all four */
function zoom(chosen) {
    for (const panel of panels) {
        const zoomed = panel === chosen && !panel.classList.contains("zoomed");
        panel.classList.toggle("zoomed", zoomed);
        panel.querySelector(".zoom")?.replaceChildren(zoomed ? "Shrink" : "Enlarge");
    }
    draw();
}

/** @param {number} change */
function changeSpeed(change) {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + change));
}

function showHelp() {
    /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

/** @type {Record<string, (() => void) | undefined>} */
const KEYS = {
    ArrowRight: () => go(currentIndex + 1),
    ArrowLeft: () => go(currentIndex - 1),
    PageDown: () => go(currentIndex + 1),
    PageUp: () => go(currentIndex - 1),
    ArrowDown: () => seek(1, isAnotherTime),
    ArrowUp: () => seek(-1, isAnotherTime),
    n: () => seek(1, isLandmark),
    p: () => seek(-1, isLandmark),
    Home: () => go(0),
    End: () => go(lastIndex),
    " ": togglePlay,
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    "-": () => changeSpeed(-1),
    b: () => {
        pause();
        showBytes(run.steps[currentIndex].row);
    },
    1: () => zoom(panels[0]),
    2: () => zoom(panels[1]),
    3: () => zoom(panels[2]),
    4: () => zoom(panels[3]),
    Escape: () => zoom(undefined),
    "?": showHelp,
};

/** @param {KeyboardEvent} event */
function onKey(event) {
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const isTaken =
        event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    const isForSpeed = event.target === speed && ["ArrowUp", "ArrowDown", " "].includes(event.key);
    if (!action || isTaken || isForSpeed) return;
    event.preventDefault();
    action();
}

function addLandmarks() {
    const indexes = [...run.steps.keys()].filter((index) => isLandmark(run.steps[index]));
    for (const index of [...indexes.slice(0, -1).slice(0, MAX_LANDMARKS), ...indexes.slice(-1)]) {
        const { topic, time_ns, text } = run.steps[index];
        const mark = make("button", topic, LANDMARK_SIGNS[topic] ?? "");
        mark.title = `${formatTime(time_ns)}: ${text}`;
        mark.tabIndex = -1;
        mark.style.left = `${(100 * index) / Math.max(1, lastIndex)}%`;
        mark.addEventListener("click", () => go(index));
        byId("landmarks").append(mark);
    }
}

/** @param {string} row */
function chooseRow(row) {
    const index = run.steps.findIndex((step) => step.row === row);
    if (index >= 0) go(index);
    if (hasBytes(row)) showBytes(row);
}

/**
 * Goes to the line's next step, or else round to its first.
 * @param {number} file
 * @param {number} line
 */
function chooseLine(file, line) {
    /** @param {Step} step */
    const isThere = (step) => step.line === line && Math.max(0, step.file) === file;
    const next = run.steps.findIndex((step, index) => index > currentIndex && isThere(step));
    const index = next >= 0 ? next : run.steps.findIndex(isThere);
    if (index >= 0) go(index);
}

function followAddress() {
    go(Number(/step=(\d+)/.exec(location.hash)?.[1] ?? 1) - 1);
}

function start() {
    const buttons = {
        first: "Home",
        back: "ArrowLeft",
        play: " ",
        forward: "ArrowRight",
        last: "End",
    };
    for (const [id, key] of Object.entries({ ...buttons, "bytes-button": "b", "help-button": "?" }))
        byId(id).addEventListener("click", () => KEYS[key]?.());
    for (const panel of panels)
        panel.querySelector(".zoom")?.addEventListener("click", () => zoom(panel));
    for (const dialog of document.querySelectorAll("dialog"))
        dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
    scrubber.max = String(lastIndex + 1);
    scrubber.addEventListener("input", () => go(Number(scrubber.value) - 1));
    addEventListener("keydown", onKey);
    addEventListener("hashchange", followAddress);
    addEventListener("resize", draw);
    onTimelineClick(chooseRow);
    onSourceClick(chooseLine);
    onMachineChoice(draw);
    addLandmarks();
    followAddress();
}

byId("settings").textContent = run.settings;
if (run.steps.length) start();
else byId("sentence").textContent = "Nothing happens in this part of the run.";
