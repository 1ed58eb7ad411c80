// The views of `pgasim viz`.
import { split } from "shlex";
import { controls, field, fill, h, input, select } from "../dom.js";
import { mishap, picture, sheet, terminal } from "./parts.js";

const VIEWS = {
    timeline: "Timeline",
    memory: "Memory and addresses",
    states: "Protocol states",
    traffic: "Who talks to whom",
    waits: "Who waits for whom",
    profile: "Where the time went",
};

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function picturesTool(desk) {
    const results = sheet();
    const view = select(VIEWS, drawTrace);
    const options = input({ placeholder: "--pes 0..3 --from 2us --unfold" });

    async function drawTrace() {
        const name = `${view.value}.svg`;
        const result = await desk.bench.inspect(
            "viz",
            "--view",
            view.value,
            "-o",
            name,
            ...split(options.value),
        );
        const bytes = result.files[name];
        fill(
            results,
            mishap(result),
            result.text && terminal(result.text, desk),
            bytes && picture(name, bytes),
        );
    }

    return {
        parts: [
            controls(
                drawTrace,
                field("View", view),
                field("Options", options),
                h("button", {}, "Draw"),
            ),
            results,
        ],
        drawTrace,
    };
}
