// Which step is shown and which PE is followed. The page's address repeats both.
import { byId } from "./dom.js";
import { countWhile, run } from "./run.js";

/** @typedef {import("./run.js").Step} Step */

export const playhead = {
    step: run.steps[0],
    /** @type {number | null} */
    followed: null,
    /** The steps that Next and Back go through. */
    route: run.steps,
    redraw: () => {},
};

/** A page inside another leaves the history alone. One that a script made may not touch it. */
export const ownsAddress = window === window.top && /^(file|https?):$/.test(location.protocol);

export const speedChoice = /** @type {HTMLSelectElement} */ (byId("speed"));

/** @type {ReturnType<typeof setTimeout> | undefined} */
let playTimer;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let addressTimer;

export function addressOfStep() {
    const { step, followed } = playhead;
    return `#step=${step.index + 1}${followed === null ? "" : `&pe=${followed}`}`;
}

/** Browsers refuse to change the address many times a second. */
function updateAddress() {
    const update = () => history.replaceState(null, "", addressOfStep());
    if (addressTimer === undefined) update();
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
        addressTimer = undefined;
        update();
    }, 120);
}

/** @param {Step} step */
function show(step) {
    playhead.step = step;
    playhead.redraw();
    if (ownsAddress) updateAddress();
}

export function pause() {
    clearTimeout(playTimer);
    playTimer = undefined;
    byId("play").textContent = "Play";
}

/** @param {Step | undefined} step */
export function go(step) {
    pause();
    if (step) show(step);
}

/**
 * The nearest of some steps in a direction.
 * @param {Step[]} steps
 * @param {1 | -1} direction
 * @returns {Step | undefined}
 */
export function nextAmong(steps, direction) {
    const { index } = playhead.step;
    const isBehind = (/** @type {Step} */ step) => step.index < index + Math.max(0, direction);
    return steps[countWhile(steps, isBehind) + Math.min(0, direction)];
}

/**
 * Goes to the nearest step of the route that passes a test, or else as far as it can.
 * @param {1 | -1} direction
 * @param {(step: Step) => boolean} passes
 */
export function seek(direction, passes) {
    const { route } = playhead;
    go(nextAmong(route.filter(passes), direction) ?? route.at(direction > 0 ? -1 : 0));
}

/** A long sentence stays for longer. */
function playOn() {
    const next = nextAmong(playhead.route, 1);
    if (!next) return pause();
    const readingMs = Math.min(5000, 500 + 22 * playhead.step.text.length);
    byId("play").textContent = "Pause";
    playTimer = setTimeout(
        () => {
            show(next);
            playOn();
        },
        readingMs / Number(speedChoice.value),
    );
}

export function togglePlay() {
    if (playTimer !== undefined) return pause();
    show(nextAmong(playhead.route, 1) ?? playhead.route[0] ?? playhead.step);
    playOn();
}

/**
 * The route of a PE has what happens on it, the findings, and the run's start and end.
 * @param {number | null} pe
 */
export function setFollowed(pe) {
    playhead.followed = pe;
    playhead.route = run.steps.filter(
        (step) => pe === null || step.pe === pe || ["phase", "finding"].includes(step.topic),
    );
}

export function followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    setFollowed(run.pes.find(({ pe }) => String(pe) === wanted.get("pe"))?.pe ?? null);
    const number = Math.floor(Number(wanted.get("step"))) || 1;
    go(run.steps[Math.max(1, Math.min(run.steps.length, number)) - 1]);
}
