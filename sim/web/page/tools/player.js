// The player that `pgasim viz` writes, in a frame that cannot reach this page or its storage.
import { button, fill, h } from "../dom.js";
import { download } from "../files.js";
import { mishap, sheet, transcript } from "./parts.js";

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function playerTool(desk) {
    const results = sheet();
    results.classList.add("stage");

    async function drawTrace() {
        const name = `${desk.bench.trace?.name.replace(/\.db$/, "")}.html`;
        const result = await desk.bench.inspect("viz", "-o", name);
        const page = result.files[name];
        if (!page)
            return fill(
                results,
                mishap(result),
                transcript(result, desk),
                button("Try again", drawTrace),
            );
        const frame = h("iframe", { title: "The player" });
        frame.sandbox.add("allow-scripts");
        frame.srcdoc = new TextDecoder().decode(page);
        fill(
            results,
            frame,
            button("Download this player as one file", () => download(name, page), "link"),
        );
    }

    return { parts: [results], drawTrace };
}
