// `pgasim explain`.
import { split } from "shlex";
import { controls, field, fill, h, input, select } from "../dom.js";
import { mishap, narration, sheet } from "./parts.js";

const TELLINGS = {
    "": "The run",
    "--unfold": "Start-up too",
    "--all": "Every step",
    "--critical-path": "The critical path",
};

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function narrationTool(desk) {
    const results = sheet();
    const telling = select(TELLINGS, drawTrace);
    const options = input({ placeholder: "--op 5" });

    async function drawTrace() {
        const result = await desk.bench.inspect(
            "explain",
            ...split(`${telling.value} ${options.value}`),
        );
        fill(results, mishap(result), narration(result.text, desk));
    }

    return {
        parts: [
            controls(
                drawTrace,
                field("Of", telling),
                field("Options", options),
                h("button", {}, "Tell"),
            ),
            results,
        ],
        drawTrace,
    };
}
