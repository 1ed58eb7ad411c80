// `pgasim explore`, and the replay of a failure that it finds.
import { split } from "shlex";
import { button, controls, field, fill, h, input, select } from "../dom.js";
import { mishap, sheet, transcript, verdict } from "./parts.js";

const SEARCHES = {
    "": "Every order",
    "--keep-going": "Every order, past findings",
    "--random 1000": "1,000 random orders",
};
const FAULTS = { 0: "None", 1: "Up to 1", 2: "Up to 2", 3: "Up to 3" };

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function exploreTool(desk) {
    const { bench } = desk;
    const results = sheet(
        "A run shows one order of events",
        "The search tries them all. It lists the outcomes, or stops at a failure and shrinks it to a few steps that you can replay.",
    );
    const search = select(SEARCHES);
    const faults = select(FAULTS);
    const options = input({ placeholder: "--time-limit 30s" });

    /** @param {import("../bench.js").Result} result */
    function judge(result) {
        const replay = /^ +replay: +pgasim (.*)/m.exec(result.stderr)?.[1];
        const offer =
            replay &&
            button("Replay the failure", () => desk.runCommand(split(replay)), "icon-run");
        if (result.status === 1) return verdict("bad", "An order fails", offer);
        if (result.status !== 0) return mishap(result);
        return /: the search is complete:/.test(result.stderr)
            ? verdict("good", "The search is complete")
            : verdict("unsure", "The search is not complete");
    }

    async function explore() {
        const chosen = split(
            `${search.value} ${faults.value === "0" ? "" : `--faults ${faults.value}`} ${options.value}`,
        );
        const argv = bench.commandLine("explore", ...chosen);
        fill(results, verdict("unsure", "Searching…"));
        const result = await bench.work(argv);
        if (result) fill(results, judge(result), transcript(result, desk));
        else fill(results);
    }

    const start = h("button", { className: "primary" }, "Explore");
    return {
        parts: [
            controls(
                explore,
                field("Try", search),
                field("Faults", faults),
                field("Options", options),
                start,
            ),
            results,
        ],
    };
}
