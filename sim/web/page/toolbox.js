// The tools under the editor: one is in sight, and those that show the trace follow it.
import { button, byId, fill, h } from "./dom.js";
import { showPane } from "./layout.js";
import { drawTabs } from "./tabs.js";
import { exploreTool } from "./tools/explore.js";
import { narrationTool } from "./tools/narration.js";
import { outputTool } from "./tools/output.js";
import { sheet } from "./tools/parts.js";
import { picturesTool } from "./tools/pictures.js";
import { playerTool } from "./tools/player.js";
import { sqlTool } from "./tools/sql.js";
import { stepTool } from "./tools/step.js";
import { sweepTool } from "./tools/sweep.js";

/** @import { Trace } from "./bench.js" */
/** @import { Desk, Tool } from "./tools/parts.js" */

/** Sends "change" when another tool comes into sight. */
export class Toolbox extends EventTarget {
    current = "Output";
    /** @type {Record<string, Tool>} */
    #tools;
    /** @type {Map<Tool, Trace>} what each has drawn */
    #drawn = new Map();
    #bench;
    #noTrace;

    /**
     * @param {Desk} desk
     * @param {() => unknown} run
     */
    constructor(desk, run) {
        super();
        this.#bench = desk.bench;
        this.output = outputTool(desk);
        this.#tools = {
            Output: this.output,
            Player: playerTool(desk),
            Pictures: picturesTool(desk),
            Narration: narrationTool(desk),
            Explore: exploreTool(desk),
            Step: stepTool(desk),
            Sweep: sweepTool(desk),
            SQL: sqlTool(desk),
        };
        this.#noTrace = sheet(
            "There is no trace yet",
            "This is made from the trace of a run.",
            button("Run the program", run, "primary icon-run"),
        );
        fill(
            byId("tools"),
            this.#noTrace,
            ...Object.entries(this.#tools).map(([ariaLabel, { parts }]) =>
                h("section", { role: "tabpanel", ariaLabel }, ...parts),
            ),
        );
        desk.bench.addEventListener("trace", () => this.#noTrace.isConnected && this.#draw());
        this.#draw();
    }

    /** Whether the tool in sight shows the trace. */
    get followsTrace() {
        return "drawTrace" in this.#tools[this.current];
    }

    /** @param {string} name */
    show(name) {
        this.current = name;
        showPane("results");
        this.#draw();
        this.dispatchEvent(new Event("change"));
        this.#tools[name].enter?.();
    }

    #draw() {
        const { trace } = this.#bench;
        const tool = this.#tools[this.current];
        const tabs = Object.keys(this.#tools).map((name) => ({ name, label: name }));
        drawTabs(byId("tool-tabs"), tabs, this.current, (name) => this.show(name));
        document.body.dataset.tool = this.current;
        this.#noTrace.hidden = !this.followsTrace || Boolean(trace);
        for (const each of Object.values(this.#tools))
            each.parts[0].parentElement?.toggleAttribute(
                "hidden",
                each !== tool || !this.#noTrace.hidden,
            );
        if (trace && this.#drawn.get(tool) !== trace) {
            this.#drawn.set(tool, trace);
            tool.drawTrace?.();
        }
    }
}
