// The engine in a Worker of each browser, without the playground's page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { diagnostics } from "../../sim/web/engine/engine.js";
import { BROWSERS, openEngine } from "./engine-page.mjs";
import { loadEngine, runNative } from "./engines.mjs";

const files = {
    "lesson.scn": readFileSync("scenarios/lessons/first-key.scn", "utf8"),
    "stormy.scn": readFileSync("tests/determinism/stormy.scn", "utf8"),
    "flag.c": readFileSync("scenarios/programs/ring-missing-fence.c", "utf8"),
    "vast.scn": "pes 12; heap n; all { atomic fetch_add t = n@0, 1; observe t }",
    "ring.scn":
        "pes 256; heap x; all { put x@((me + 1) % npes) = me; barrier; assert (x + 1) % npes == me }",
};
const ENDLESS_SQL =
    "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
const nativeTrace = [...runNative(["run", "stormy.scn"], { files }).files["stormy.db"]];

for (const browser of Object.keys(BROWSERS))
    describe(browser, () => {
        /** @type {Awaited<ReturnType<typeof openEngine>>} */
        let page;
        before(async () => (page = await openEngine(browser)));
        after(() => page?.close());

        /**
         * Returns the result, what was streamed, and each new file as a list of bytes.
         * @param {string[]} argv
         * @param {{stopAt?: "start" | "progress", trace?: number[]}} [options] the trace is t.db
         */
        const run = (argv, { stopAt, trace = [] } = {}) =>
            page.engine.evaluate(
                async (engine, { argv, files, stopAt, trace }) => {
                    const heard = { stdout: "", stderr: "", progress: "" };
                    const running = engine.run(argv, {
                        files: { ...files, "t.db": Uint8Array.from(JSON.parse(trace)) },
                        onOutput: (stream, text) => (heard[stream] += text),
                        onProgress(line) {
                            heard.progress = line;
                            if (stopAt === "progress") engine.stop();
                        },
                    });
                    if (stopAt === "start") engine.stop();
                    const { files: made, ...result } = await running;
                    return {
                        ...result,
                        heard,
                        made: Object.values(made).map((bytes) => bytes.join()),
                    };
                },
                { argv, files, stopAt, trace: JSON.stringify(trace) },
            );
        const bytesOf = (/** @type {string} */ list) => Uint8Array.from(list.split(","), Number);

        async function assertUsable() {
            assert.equal(
                (await run(["run", "lesson.scn", "--no-trace"])).stdout,
                "PE 0 read 101\n",
            );
        }

        test("the first picture fetches Graphviz, and nothing is printed twice", async () => {
            const result = await run(["run", "lesson.scn", "--draw", "a.svg"]);
            assert.equal(result.status, 0, result.stderr);
            assert.equal(result.stdout, "PE 0 read 101\n");
            assert.deepEqual(
                result.heard.stdout + result.heard.stderr,
                result.stdout + result.stderr,
            );
            assert.match(Buffer.from(bytesOf(result.made[1])).toString(), /<svg[^]*RKEY_REQ/);
        });

        test("a trace from here equals the native one, which opens here", async () => {
            const { made } = await run(["run", "stormy.scn"]);
            const traces = { "web.db": bytesOf(made[0]), "t.db": Uint8Array.from(nativeTrace) };
            assert.equal(runNative(["diff", "web.db", "t.db"], { files: traces }).status, 0);
            const argv = ["query", "t.db", "messages", "--csv"];
            assert.equal(
                (await run(argv, { trace: nativeTrace })).stdout,
                runNative(argv, { files: traces }).stdout,
            );
        });

        test("256 PEs run with default settings", async () => {
            assert.match(
                (await run(["run", "ring.scn", "--no-trace"])).stderr,
                /256 PEs finished .* 0 findings/,
            );
        });

        test("the first C program fetches the compiler, and is searched as it is natively", async () => {
            const argv = ["explore", "flag.c", "--json"];
            const result = await run(argv);
            assert.match(result.heard.progress, /^fetching the C compiler/);
            const { findings } = JSON.parse(runNative(argv, { files }).stdout);
            assert.equal(findings[0].kind, "race");
            assert.deepEqual(JSON.parse(result.stdout).findings, findings);
        });

        test("a search shows its progress, and when stopped says that it is not complete", async () => {
            const result = await run(["explore", "vast.scn", "--json"], { stopAt: "progress" });
            assert.deepEqual([result.end, result.status], ["stopped", 130]);
            assert.match(result.heard.progress, /^searching: \d+ schedules?, /);
            assert.equal(JSON.parse(result.stdout).complete, false);
        });

        test("a command that does not listen is stopped too", async () => {
            const result = await run(["query", "t.db", ENDLESS_SQL], {
                stopAt: "start",
                trace: nativeTrace,
            });
            assert.deepEqual([result.end, result.stderr], ["stopped", "Stopped.\n"]);
            await assertUsable();
        });

        test("running out of memory is a message", async () => {
            const result = await run(["run", "lesson.scn", "--pes", "10000", "--no-trace"]);
            assert.deepEqual([result.end, result.status], ["out-of-memory", 3]);
            assert.match(result.stderr, /out of memory.*native build/);
            await assertUsable();
        });
    });

test("what a browser cannot do is refused in words", async () => {
    const engine = await loadEngine();
    assert.match(
        (await engine.run(["run", "lesson.scn", "--watch"], { files })).stderr,
        /cannot watch/,
    );
    assert.match(
        (await engine.run(["run", "lesson.scn", "--draw", "a.png"], { files })).stderr,
        /only SVG/,
    );
});

test("errors and findings are read with their places", () => {
    const read = (/** @type {string} */ text) =>
        diagnostics(runNative(["run", "a b.scn"], { files: { "a b.scn": text } }).stderr);
    const [error] = read("heap data\npe 0 { put dta@1 = 1 }\n");
    assert.deepEqual(
        { ...error, message: "" },
        { file: "a b.scn", line: 2, column: 12, length: 3, severity: "error", message: "" },
    );
    assert.match(error.message, /^unknown name 'dta'/);
    const findings = read("heap x\npe 0 { put x@1 = 1 }\npe 1 { compute 1ms; print x }\n");
    assert.deepEqual(
        findings.map(({ line }) => line),
        [3],
    );
    assert.match(findings[0].message, /^race at .*\n[A-Z]/);
});
