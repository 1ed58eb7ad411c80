// `pgasim sweep`, as a table and a plot.
import { split } from "shlex";
import { controls, field, fill, h, input } from "../dom.js";
import { mishap, picture, sheet, terminal, transcript } from "./parts.js";

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function sweepTool(desk) {
    const { bench } = desk;
    const results = sheet(
        "How does the cost grow?",
        "A sweep runs the program once for each combination of settings, and plots time, messages and keys against the first.",
    );
    // The lesson's own sweep, if it has one, is a good place to start.
    const printed =
        bench.workspace.page.commands.find(({ argv }) => argv[0] === "sweep")?.argv ?? [];
    const taught = printed.filter((_, i) => /^--vary/.test(printed[i - 1]));
    const [one, other = ""] =
        taught.length > 0 ? taught : ["pes=2,4,8,16", "exchange=allgather,on-demand"];
    const first = input({ value: one, required: true });
    const second = input({ value: other });
    const options = input({
        value: printed.includes("--region") ? "--region" : "",
        placeholder: "--scaling strong",
    });

    async function sweep() {
        // Settings are in lower case, and a C program's macros in capitals.
        const varied = [first.value, second.value]
            .map((text) => text.replaceAll(" ", ""))
            .flatMap((text) =>
                text ? [/^[A-Z]/.test(text) ? "--vary-macro" : "--vary", text] : [],
            );
        const chosen = [...varied, ...split(options.value)];
        const result = await bench.work(bench.commandLine("sweep", ...chosen));
        if (!result) return;
        fill(results, mishap(result), transcript(result, desk));
        if (mishap(result)) return;

        const plot = await bench.work(bench.commandLine("sweep", ...chosen, "-o", "sweep.svg"));
        const bytes = plot?.files["sweep.svg"];
        if (plot)
            results.prepend(bytes ? picture("sweep.svg", bytes) : terminal(plot.stderr, desk));
    }

    const start = h("button", { className: "primary" }, "Sweep");
    return {
        parts: [
            controls(
                sweep,
                field("Vary", first),
                field("and", second),
                field("Options", options),
                start,
            ),
            results,
        ],
    };
}
