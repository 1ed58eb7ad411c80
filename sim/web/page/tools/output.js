// What the last command printed and drew, and a prompt for any other command.
import { split } from "shlex";
import { button, controls, fill, h, input } from "../dom.js";
import { download } from "../files.js";
import { mishap, picture, sheet, transcript, verdict } from "./parts.js";

/** @import { Result } from "../bench.js" */
/** @import { Desk } from "./parts.js" */

/** @param {Result} result */
function judge(result) {
    const { argv, status } = result;
    if (status > 1 || result.end !== "exited") return mishap(result);
    return argv[0] === "run" && status === 1 && verdict("bad", "The run found a problem");
}

/** @param {Desk} desk */
export function outputTool(desk) {
    const { bench } = desk;
    const results = sheet(
        "Nothing has run yet",
        "Press Run, or Ctrl+Enter. The output and the timeline appear here.",
    );
    const text = h("div", { className: "said" });
    const drawings = h("div", { className: "drawn" });
    const line = input({
        ariaLabel: "A pgasim command",
        placeholder: "any other command, or help",
    });
    const prompt = controls(
        () =>
            desk.runCommand(
                split(line.value.replace(/^\s*(\$ *)?(pgasim\b)?/, "")).map(
                    (word) => bench.workspace.find(word) ?? word,
                ),
            ),
        h("span", { className: "prompt" }, "pgasim"),
        line,
    );
    prompt.classList.add("command-line");

    /** @param {Result} result */
    const written = ({ files }) =>
        Object.entries(files)
            .filter(([name]) => !/\.(svg|db)$/.test(name) && !bench.workspace.find(name))
            .map(([name, bytes]) => button(name, () => download(name, bytes), "icon-download"));

    /** @param {Result[]} all */
    const pictures = (all) =>
        all.flatMap(({ files }) =>
            Object.entries(files).flatMap(([name, bytes]) =>
                name.endsWith(".svg") ? picture(name, bytes) : [],
            ),
        );

    let shown = 0;

    /**
     * @param {Result[]} all
     * @param {HTMLElement} [heading] in place of the usual verdict
     */
    async function show(all, heading) {
        const turn = ++shown;
        const last = all[all.length - 1];
        fill(
            text,
            heading ?? judge(last),
            ...all.flatMap((result) => [transcript(result, desk), ...written(result)]),
        );
        if (!text.isConnected)
            fill(results, h("div", { className: "side-by-side" }, text, drawings));
        results.scrollTop = 0;
        if (
            last.end !== "exited" ||
            pictures(all).length > 0 ||
            !(bench.trace && bench.trace.name in last.files)
        )
            return void fill(drawings, ...pictures(all));
        drawings.ariaBusy = "true";
        const timeline = await bench.inspect(
            "viz",
            "-o",
            bench.trace.name.replace(/\.db$/, ".svg"),
        );
        if (turn === shown) fill(drawings, ...pictures([timeline]));
        drawings.ariaBusy = null;
    }

    return { parts: [results, prompt], show };
}
