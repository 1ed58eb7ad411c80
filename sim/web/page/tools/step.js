// `pgasim step`: the student is the network. Each click runs the program again, with one more command.
import { button, controls, fill, h } from "../dom.js";
import { mishap, sheet, terminal, transcript, verdict } from "./parts.js";

/**
 * @typedef {object} State what `step --json` prints
 * @property {boolean} over
 * @property {{command: number, text: string}[]} story
 * @property {Choice[]} options
 * @property {{pe: number, where: string, cache: string, memory: string}[]} pes
 * @property {{kind: string, message: string, allowed: boolean}[]} findings
 */
/** @typedef {{number: number, kind: string, text: string, moves: string[]}} Choice */

/** @param {string} text */
const capital = (text) => text[0].toUpperCase() + text.slice(1);

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function stepTool(desk) {
    const { bench } = desk;
    const results = sheet();
    /** @type {string[]} */
    let commands = [];
    let version = "";
    let isWorking = false;

    const back = button("Back", () => step(commands.slice(0, -1)), "icon-back");
    const next = button("Usual step", () => step([...commands, "next"]));
    const finish = button("Finish", () => step([...commands, "finish"]));
    const restart = button("Start again", () => step([]), "icon-reset");
    const watch = button("Watch in the player", () => record(), "icon-run");

    /** @param {Choice} choice */
    function offer({ number, kind, text, moves }) {
        /** @type {(move: string, label: string, className: string) => HTMLElement} */
        const mover = (move, label, className) =>
            button(label, () => step([...commands, `${move} ${number}`]), className);
        const usual = mover("deliver", capital(text), `choice ${kind}`);
        usual.toggleAttribute("disabled", moves.length === 0);
        return h(
            "li",
            {},
            usual,
            ...moves.slice(1).map((move) => mover(move, capital(move), "fault")),
        );
    }

    /** @param {State} state */
    function draw({ over, story, options, pes, findings }) {
        const hadFocus = results.contains(document.activeElement);
        const told = story
            .slice(-200)
            .map(({ command, text }) =>
                h("li", { className: command === commands.length ? "new" : "" }, text),
            );
        const found = findings.map(({ kind, message, allowed }) =>
            h(
                "div",
                {},
                verdict(allowed ? "unsure" : "bad", capital(kind)),
                terminal(message, desk),
            ),
        );
        const cards = pes.map(({ pe, where, cache, memory }) =>
            h(
                "section",
                { className: "card" },
                h("h3", {}, `PE ${pe}`),
                h(
                    "pre",
                    {},
                    [where, cache, memory]
                        .map((text) => text.trimEnd())
                        .join("\n")
                        .trim(),
                ),
            ),
        );
        const choices = h("ul", { className: "choices" }, ...options.slice(0, 200).map(offer));
        const moves = h(
            "div",
            {},
            h("h2", {}, over ? "The run is over" : "You are the network. What happens next?"),
            choices,
            over && findings.length === 0 && verdict("good", "Nothing went wrong in this order"),
            ...found,
            told.length > 0 && h("h2", {}, "So far"),
            h("ol", { className: "story" }, ...told),
        );
        fill(
            results,
            h(
                "div",
                { className: "side-by-side" },
                moves,
                h("div", { className: "cards" }, ...cards),
            ),
        );
        back.disabled = restart.disabled = commands.length === 0;
        next.disabled = finish.disabled = over;
        if (hadFocus) (choices.querySelector("button") ?? results).focus({ preventScroll: true });
    }

    /**
     * @param {string[]} wanted the steps; those of another version of the program are dropped
     * @param {string[]} options
     */
    async function step(wanted, ...options) {
        if (isWorking) return undefined; // a second click would be on a choice that is gone
        const argv = bench.commandLine("step", "--json", ...options);
        commands = bench.version === version ? wanted : [];
        version = bench.version;
        isWorking = true;
        const result = await bench.work(argv, {
            stdin: commands.map((command) => `${command}\n`).join(""),
        });
        isWorking = false;
        if (result && mishap(result))
            fill(results, mishap(result), transcript({ ...result, text: result.stderr }, desk));
        else if (result) draw(JSON.parse(result.stdout));
        return result;
    }

    async function record() {
        const result = await step(commands, "-o", "steps.db");
        if (result?.files["steps.db"]) desk.showTool("Player");
    }

    return {
        parts: [controls(() => {}, back, next, finish, restart, watch), results],
        enter: () => step(commands),
    };
}
