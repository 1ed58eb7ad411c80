// `pgasim query`: SQL on the trace, starting from the stock queries.
import { EditorView, keymap } from "@codemirror/view";
import { Prec } from "@codemirror/state";
import { controls, field, fill, h, select } from "../dom.js";
import { editing } from "../editor.js";
import { recall, remember } from "../store.js";
import { mishap, sheet, table, terminal } from "./parts.js";

const FIRST_QUERY = "SELECT id, pe, kind, symbol, peer, key, end_ns - start_ns AS ns FROM ops";

/**
 * @param {import("./parts.js").Desk} desk
 * @returns {import("./parts.js").Tool}
 */
export function sqlTool(desk) {
    const { bench } = desk;
    const results = sheet();
    const stock = select({ "": "Choose one" }, useStock);
    const query = new EditorView({
        doc: recall("query", bench.workspace.place) ?? FIRST_QUERY,
        extensions: [
            editing("query.sql"),
            EditorView.lineWrapping,
            EditorView.contentAttributes.of({ "aria-label": "SQL" }),
            EditorView.updateListener.of(({ docChanged, state }) => {
                if (docChanged) remember(["query", bench.workspace.place], state.doc.toString());
            }),
            Prec.high(keymap.of([{ key: "Mod-Enter", run: () => Boolean(drawTrace()) }])),
        ],
    });

    async function enter() {
        if (stock.length > 1) return;
        const { stdout } = await bench.ask(["query", "--list"]);
        const rows = [...stdout.matchAll(/^ +(\S+) +(.*)/gm)];
        fill(
            stock,
            stock.options[0],
            ...rows.map(([, name, question]) => new Option(question, name)),
        );
    }

    async function useStock() {
        if (!stock.value) return;
        const { stdout } = await bench.inspect("query", stock.value, "--show-sql");
        query.dispatch({ changes: { from: 0, to: query.state.doc.length, insert: stdout.trim() } });
        await drawTrace();
    }

    // CSV, since a JSON number cannot hold every 64-bit word.
    async function drawTrace() {
        const result = await bench.inspect("query", "--csv", "--", query.state.doc.toString());
        if (result.status !== 0)
            return fill(results, mishap(result), terminal(result.stderr, desk));
        fill(
            results,
            result.stderr && terminal(result.stderr, desk),
            table(result.stdout, "query.csv"),
        );
    }

    const ask = controls(
        drawTrace,
        field("Stock query", stock),
        h("button", { className: "primary" }, "Query"),
    );
    return { parts: [ask, h("div", { className: "query" }, query.dom), results], drawTrace, enter };
}
