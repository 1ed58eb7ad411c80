// The WebAssembly build does what the native one does.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { filesIn, loadEngine, runNative } from "./engines.mjs";

/** @typedef {import("./engines.mjs").Options} Options */

const engine = await loadEngine();
const decoder = new TextDecoder();
const tree = filesIn("scenarios");
tree["stormy.scn"] = new Uint8Array(readFileSync("tests/determinism/stormy.scn"));

/** Those that run no C program: a compiler lays its variables out as it likes. */
const scenarios = Object.keys(tree).filter(
    (name) => name.endsWith(".scn") && !/^ *program /m.test(decoder.decode(tree[name])),
);
const machines = Object.entries(tree).filter(([name]) => name.endsWith(".machine"));

/** @param {string} name */
const filesFor = (name) => ({ ...Object.fromEntries(machines), [name]: tree[name] });

/** Asks the native build. @param {Uint8Array} trace @param {string} sql @param {string} format */
function query(trace, sql, format) {
    const { status, stdout, stderr } = runNative(["query", "t.db", sql, format], {
        files: { "t.db": trace },
    });
    assert.equal(status, 0, stderr);
    return stdout;
}

/** SQL for every value of every table, with its type, and in the order of the rows. */
const EVERY_ROW = JSON.parse(
    query(
        runNative(["run", "stormy.scn"], { files: filesFor("stormy.scn") }).files["stormy.db"],
        `SELECT t.name, group_concat('quote("' || c.name || '")', ' || '','' || ') AS cells
         FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY 1`,
        "--json",
    ),
)
    .rows.map((/** @type {any} */ { name, cells }) => `SELECT '${name}', ${cells} FROM "${name}"`)
    .concat("SELECT name, sql FROM sqlite_master")
    .join(" UNION ALL ");

/** A trace counts by its rows: each version of SQLite fills its pages in its own way. @param {[string, Uint8Array]} file */
function checksum([name, bytes]) {
    const content = name.endsWith(".db") ? query(bytes, EVERY_ROW, "--csv") : bytes;
    return `${name} ${createHash("sha256").update(content).digest("hex")}`;
}

/** Returns the results of both. @param {string[]} argv @param {Options} options */
async function assertSame(argv, options) {
    const results = [await engine.run(argv, options), runNative(argv, options)];
    const [web, native] = results.map((result) => ({
        ...result,
        argv,
        files: Object.entries(result.files).map(checksum).sort(),
    }));
    assert.deepEqual(web, native);
    return results;
}

test("every scenario, and each of its variants, gives the same output and trace", async (t) => {
    let runs = 0;
    for (const name of scenarios) {
        const variants = decoder.decode(tree[name]).match(/^ *variant /gm) ?? [];
        for (const variant of [[], ...variants.map((_, i) => ["--variant", `${i + 1}`])]) {
            const argv = ["run", name, "--engine", "fibers", "-o", "t.db", ...variant];
            const [web] = await assertSame(argv, { files: filesFor(name) });
            assert.ok(
                web.files["t.db"] || (web.status === 2 && variant.length > 0),
                `${name}: ${web.stderr}`,
            );
            runs++;
        }
    }
    assert.ok(scenarios.length > 150);
    t.diagnostic(`${scenarios.length} scenarios, ${runs} runs`);
});

test("a search takes the same schedules, and gives the same verdict and token", async () => {
    for (const name of scenarios.filter((path) => /^(lessons|litmus|exercises)\//.test(path)))
        await assertSame(["explore", name, "--json", "--faults", "1", "--max-schedules", "100"], {
            files: filesFor(name),
        });
});

test("each build reads the other's trace, and shows it alike", async () => {
    const files = { "a.scn": tree["lessons/first-key.scn"] };
    const [web, native] = await assertSame(["run", "a.scn"], { files });
    const traces = { "web.db": web.files["a.db"], "native.db": native.files["a.db"] };
    const views = ["timeline", "states", "memory", "traffic", "waits"];
    for (const trace of Object.keys(traces))
        for (const argv of [
            ["explain", trace],
            ["query", trace, "SELECT kind, sqrt(count(*)) FROM messages GROUP BY 1", "--json"],
            ["viz", trace, "-o", "perfetto.json"],
            ["diff", "web.db", "native.db"],
            ...views.map((view) => ["viz", trace, "--view", view, "-o", "a.dot"]),
        ])
            assert.equal((await assertSame(argv, { files: traces }))[0].status, 0);
});

test("the other commands agree, as do 256 PEs with default settings", async () => {
    const lesson = tree["lessons/first-key.scn"];
    const files = {
        "a.scn": lesson,
        "class/größe.scn": lesson,
        "class/broken.scn": "pes 2\nfoo\n",
        "ring.scn": "pes 256\nheap x\nall { put x@((me + 1) % npes) = me; barrier; print x }\n",
    };
    for (const argv of [
        ["run", "ring.scn", "--engine", "fibers"],
        ["run", "a.scn", "--pes", "256", "--set", "machine=infiniband", "--no-trace", "--json"],
        ["run", "missing.scn"],
        ["run", "missing.c"],
        ["step", "a.scn", "--json", "-o", "a.db"],
        ["sweep", "a.scn", "--vary", "latency=1us,2us", "--vary", "pes=2..4"],
        ["explore", "a.scn", "--random", "50", "--faults", "2", "--seed", "7"],
        ["test", "--against", "a.scn", "class"],
        ["lessons", "first-key"],
    ])
        await assertSame(argv, {
            files,
            stdin: "run 0\nrun 1\nrun 0\ndrop\nback\nduplicate\nfinish\n",
        });
});
