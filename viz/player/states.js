// The protocol's state machines, as the acting PE has them. The diagram follows the machine that
// moved last, until the user picks one.
import { byId, keepInSight, legibleScale, make } from "./dom.js";
import { countUntil, group, latest, run } from "./run.js";
import { pageData } from "./unpack.js";

/** @typedef {import("./run.js").Step} Step */

/** The smallest type of viz/states.c. */
const EVENT_POINTS = 14;

/** It holds all machines, and is cropped to one. */
const stateDiagram = /** @type {SVGSVGElement | null} */ (
    new DOMParser().parseFromString(pageData.diagram ?? "", "text/html").querySelector("svg")
);

const machines = [...group(run.rules, (rule) => rule.machine)].map(([name, rules]) => {
    const transitions = run.transitions.filter((transition) => transition.machine === name);
    const transitionsOf = group(transitions, (transition) => transition.pe);
    return { name, rules, transitionsOf, button: make("button", "") };
});

/** @typedef {(typeof machines)[number]} Machine */

/** @type {Machine | undefined} */
let pickedMachine;

/**
 * The last event that a step covers. A trace records a transition just after the key event or
 * message that brings it about, and that is part of the same sentence.
 * @param {Step | undefined} step
 */
function endOf(step) {
    if (!step) return -1;
    const isCause =
        /^(key|message)-/.test(step.row) && run.steps[step.index + 1]?.seq !== step.seq + 1;
    return step.seq + Number(isCause);
}

/**
 * @param {Machine} machine
 * @param {number} pe
 * @param {Step} step
 */
function stateOf(machine, pe, step) {
    const last = latest(machine.transitionsOf.get(pe), endOf(step));
    return last?.to_state ?? machine.rules[0].from_state;
}

/**
 * Those since the step before.
 * @param {Machine} machine
 * @param {number} pe
 * @param {Step} step
 */
function transitionsIn(machine, pe, step) {
    const all = machine.transitionsOf.get(pe) ?? [];
    const since = endOf(run.steps[step.index - 1]);
    return step.index ? all.slice(countUntil(all, since), countUntil(all, endOf(step))) : [];
}

/**
 * @param {Machine} machine
 * @param {import("./run.js").Transition} transition
 */
function ruleOf(machine, transition) {
    return machine.rules.find(
        (rule) => rule.from_state === transition.from_state && rule.event === transition.event,
    );
}

/**
 * @param {SVGSVGElement} picture
 * @param {Machine} machine
 */
function cropTo(picture, machine) {
    const frame = /** @type {SVGGElement | null} */ (
        picture.getElementById(`machine-${machine.rules[0].id}`)
    );
    const shift = picture.querySelector("g")?.transform.baseVal.consolidate()?.matrix;
    const panel = byId("states");
    if (!frame || !shift || !panel.clientWidth) return;
    const { x, y, width, height } = frame.getBBox();
    const fit = Math.min((panel.offsetWidth - 2) / width, (panel.offsetHeight - 2) / height);
    const scale = legibleScale(panel, EVENT_POINTS, fit);
    picture.setAttribute("viewBox", `${x + shift.e} ${y + shift.f} ${width} ${height}`);
    picture.setAttribute("width", String(width * scale));
    picture.setAttribute("height", String(height * scale));
}

/**
 * @param {SVGSVGElement} picture
 * @param {Machine} machine
 * @param {number} pe
 * @param {Step} step
 */
function showMachine(picture, machine, pe, step) {
    if (picture.parentNode !== byId("states")) byId("states").replaceChildren(picture);
    cropTo(picture, machine);
    for (const shape of picture.querySelectorAll(".now, .just"))
        shape.classList.remove("now", "just");
    const state = stateOf(machine, pe, step);
    const id = `state-${machine.name}-${state}`.replace(/[^\w-]/g, "_");
    picture.getElementById(id)?.classList.add("now");
    const taken = transitionsIn(machine, pe, step);
    for (const transition of taken)
        picture.getElementById(`rule-${ruleOf(machine, transition)?.id}`)?.classList.add("just");

    const last = taken.at(-1);
    byId("transition").title = byId("transition").textContent = last
        ? `PE ${pe}: ${last.from_state} \u2192 ${last.to_state} on ${last.event}: ` +
          (ruleOf(machine, last)?.action ?? "")
        : `PE ${pe}: ${machine.name} is ${state}`;
    const marked = [...picture.querySelectorAll(".now"), ...picture.querySelectorAll(".just")];
    keepInSight(
        byId("states"),
        marked.map((shape) => shape.getBoundingClientRect()),
        { slack: 0 },
    );
}

/** @param {Step} step */
export function showStates(step) {
    if (!stateDiagram) return;
    const pe = Math.max(0, step.pe);
    const moved = machines.find((machine) => transitionsIn(machine, pe, step).length > 0);
    const shown = pickedMachine ?? moved ?? machines[0];
    for (const machine of machines) {
        machine.button.textContent = `${machine.name}: ${stateOf(machine, pe, step)}`;
        machine.button.setAttribute("aria-pressed", String(machine === shown));
    }
    if (shown) showMachine(stateDiagram, shown, pe, step);
}

/** @param {() => void} redraw */
export function onMachineChoice(redraw) {
    for (const machine of machines) {
        machine.button.title = "Keep this machine in view; click again to follow the run";
        machine.button.addEventListener("click", () => {
            pickedMachine = pickedMachine === machine ? undefined : machine;
            redraw();
        });
        byId("machines").append(machine.button);
    }
}
