// The protocol's state machines, as the acting PE has them. The diagram follows the machine that
// moved last, until the user picks one.
import { byId, make, parsePicture } from "./dom.js";
import { countUntil, group, latest, run } from "./run.js";

const machines = [...document.querySelectorAll("script[data-machine]")].map((script) => {
    const name = script.getAttribute("data-machine") ?? "";
    const rules = run.rules.filter((rule) => rule.machine === name);
    const transitions = run.transitions.filter((transition) => transition.machine === name);
    return {
        name,
        rules,
        transitionsOf: group(transitions, (transition) => transition.pe),
        picture: parsePicture(JSON.parse(script.textContent ?? "")),
        button: make("button", ""),
    };
});

/** @typedef {(typeof machines)[number]} Machine */

/** @type {Machine | undefined} */
let pickedMachine;

/**
 * @param {Machine} machine
 * @param {number} pe
 * @param {number} seq
 */
function stateOf(machine, pe, seq) {
    return latest(machine.transitionsOf.get(pe), seq)?.to_state ?? machine.rules[0]?.from_state;
}

/**
 * @param {Machine} machine
 * @param {number} pe
 * @param {import("./run.js").Moment} moment
 */
function transitionsIn(machine, pe, { since, until }) {
    const all = machine.transitionsOf.get(pe) ?? [];
    return all.slice(countUntil(all, since - 1), countUntil(all, until));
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
 * @param {Machine} machine
 * @param {string} id
 * @param {string} className
 */
function markShape(machine, id, className) {
    machine.picture.getElementById(id)?.classList.add(className);
}

/**
 * @param {Machine} machine
 * @param {number} pe
 * @param {import("./run.js").Moment} moment
 */
function showMachine(machine, pe, moment) {
    if (!machine.picture.isConnected) byId("states").replaceChildren(machine.picture);
    for (const shape of machine.picture.querySelectorAll(".now, .just"))
        shape.classList.remove("now", "just");
    const state = stateOf(machine, pe, moment.until);
    markShape(machine, `state-${machine.name}-${state}`, "now");

    const taken = transitionsIn(machine, pe, moment);
    for (const transition of taken)
        markShape(machine, `rule-${ruleOf(machine, transition)?.id}`, "just");
    const last = taken.at(-1);
    byId("transition").textContent = last
        ? `PE ${pe}: ${last.from_state} \u2192 ${last.to_state} on ${last.event}: ` +
          (ruleOf(machine, last)?.action ?? "")
        : `PE ${pe}: ${machine.name} is ${state}`;
}

/** @param {import("./run.js").Moment} moment */
export function showStates(moment) {
    const pe = Math.max(0, moment.step.pe);
    const moved = machines.find((machine) => transitionsIn(machine, pe, moment).length > 0);
    const shown = pickedMachine ?? moved ?? machines[0];
    for (const machine of machines) {
        machine.button.textContent = `${machine.name}: ${stateOf(machine, pe, moment.until)}`;
        machine.button.setAttribute("aria-pressed", String(machine === shown));
    }
    if (shown) showMachine(shown, pe, moment);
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
