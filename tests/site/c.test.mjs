// C programs in the playground do what they do natively, or are refused at their line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { diagnostics } from "../../sim/web/engine/engine.js";
import { filesIn, loadEngine, runNative } from "./engines.mjs";

/** @typedef {import("./engines.mjs").Options} Options */

const engine = await loadEngine();

/** The playground's answer and the native one. @param {string[]} argv @param {Options} options */
async function both(argv, options) {
    return [await engine.run(argv, options), runNative(argv, options)].map((result) => {
        assert.ok(result.stdout.startsWith("{"), `${argv}: ${result.stderr}`);
        return { ...JSON.parse(result.stdout), status: result.status };
    });
}

/** A program whose first line is line 1. @param {string} text @param {string[]} argv */
function attempt(text, argv = ["run", "--pes", "1"]) {
    const headers = ["assert", "shmem", "stdio", "stdlib", "string"];
    const source = `${headers.map((name) => `#include <${name}.h>\n`).join("")}#line 1\n${text}`;
    return engine.run([argv[0], "a.c", "--json", ...argv.slice(1)], { files: { "a.c": source } });
}

test("the language, its library and the routines with wide arguments give the same output", async () => {
    const [web, native] = await both(["run", "a.c", "--json", "--pes", "1", "--", "word"], {
        files: { "a.c": readFileSync("tests/programs/language.c") },
        stdin: "77 abc rest\n",
    });
    assert.equal(web.output.at(-1), "destructed");
    assert.deepEqual(web, native);
});

test("each example and lesson has the same findings, output and verdict", async () => {
    const sources = Object.entries({
        ...filesIn("scenarios/programs"),
        ...Object.fromEntries(
            Object.entries(filesIn("scenarios/lessons")).map(([name, text]) => [`c-${name}`, text]),
        ),
    }).filter(([name]) => name.endsWith(".c"));
    assert.ok(sources.length >= 21);
    for (const [name, text] of sources) {
        // A static lock's home PE follows from its address, and so does who gets it first.
        const locks = new TextDecoder().decode(text).includes("shmem_set_lock");
        /** @param {any} answer */
        const essence = ({ status, findings, output, complete, bounded, assumes, outputs }) => ({
            name,
            verdict: [status, complete, bounded, assumes],
            findings: locks
                ? findings.map((/** @type {any} */ it) => [it.kind, it.line])
                : findings,
            output: locks ? output?.toSorted() : output,
            outputs: complete && outputs.map(JSON.stringify).sort(),
        });
        for (const command of [["run"], ["explore", "--max-schedules", "8"]]) {
            const argv = [...command, name, "--json", "--pes", "2"];
            const [web, native] = await both(argv, { files: { [name]: text } });
            assert.deepEqual(essence(web), essence(native));
        }
    }
});

test("the routines keep their rules", async () => {
    const names = ["waits.c", "check.h", "rules_1_6.c", "cases.h"];
    const files = Object.fromEntries(
        names.map((name) => [name, readFileSync(`tests/programs/${name}`)]),
    );
    /** @param {string[]} words */
    const run = async (...words) =>
        JSON.parse((await engine.run(["run", "--json", "--no-trace", ...words], { files })).stdout);
    assert.deepEqual((await run("waits.c", "--pes", "4")).findings, []);
    // Each line is a case's name, the kind of finding that it must give, words, and options.
    const { output } = await run("rules_1_6.c", "--pes", "1");
    assert.ok(output.length > 30);
    for (const [name, kind, , options] of output.map((/** @type {string} */ line) =>
        line.split("|"),
    )) {
        if (name === "large_alignments") continue; // here a pointer is aligned to 2 MiB at most
        const { findings } = await run(
            "rules_1_6.c",
            ...options.split(" ").filter(Boolean),
            "--",
            name,
        );
        assert.equal(findings[0]?.kind ?? "ok", kind, name);
    }
});

test("each assignment fails as it is handed out, and its solution passes", async () => {
    for (const name of ["histogram", "stencil", "sample-sort", "work-queue"]) {
        const files = filesIn(`scenarios/assignments/${name}`);
        const starter = await engine.run(["test", "check.scn"], { files });
        assert.equal(starter.status, 1, starter.stdout + starter.stderr);
        files[`${name}.c`] = readFileSync(`scenarios/solutions/${name}/${name}.c`);
        const solution = await engine.run(["test", "check.scn"], { files });
        assert.equal(solution.status, 0, solution.stdout + solution.stderr);
    }
});

test("sources and headers are found in other folders, and keep their names and lines", async () => {
    const files = {
        "src/my main.c":
            '#include "put.h"\n#include "../n.h"\nint x; static int own = N;\nint get(void);\nint main(void) { shmem_init(); put(&x, own + get()); shmem_finalize(); }',
        "src/n.h": "#error this is not the one",
        "n.h": "#define N 1",
        "inc/put.h": "#include <shmem.h>\nstatic void put(int *to, int n) { shmem_p(to, n, 0); }",
        "other.c": "\ufeffint x;\r\nstatic int own = M;\r\nint get(void) { return own; }\r\n",
    };
    const argv = ["run", "src/my main.c", "src/../other.c", "-Iinc", "-DM=2", "-lm", "--json"];
    const [web, native] = await both(argv, { files });
    assert.deepEqual([web.findings[0].file, web.findings[0].line], ["inc/put.h", 2]);
    assert.deepEqual(web, native);
});

test("computing takes the time that it takes with gcc, within 1%", async () => {
    const argv = ["run", "a.c", "--json", "--pes", "1", "--set", "machine=infiniband"];
    const [web, native] = await both(argv, {
        files: { "a.c": readFileSync("scenarios/lessons/scaling.c") },
    });
    assert.ok(web.time_ns > 100000 && Math.abs(web.time_ns / native.time_ns - 1) < 0.01);
});

test("a search sees a count of turns wherever it is kept, and is complete only without one", async () => {
    // Each waits for PE 0's flag, and fails if that takes two turns. A turn must not pass for idle.
    const waits = [
        "for (int n = 0; !seen(); ) assert(++n < 2);",
        "for (double n = 0; !seen(); n += 0.5) assert(n < 1);",
        "int n[2] = {0}; while (!seen()) assert(++n[1] < 2);",
        "int n[count + 1]; n[1] = 0; while (!seen()) assert(++n[1] < 2);",
        "int *n = calloc(1, sizeof *n); while (!seen()) assert(++*n < 2);",
        'for (const char *at = "ab"; !seen(); ) assert(*++at);',
        "void (*next)(void) = shmem_quiet; while (!seen()) next(), next = abort;",
        "int n = 0; again: if (!seen()) switch (n) { case 0: n = 1; goto again; default: abort(); }",
        "assert(!seen() + (!seen() + !seen()) + (wait(), 0) < 2);",
        "struct pair n = {0}; while (!seen()) assert((n = step(n)).second < 2);",
        "for (srand(1); !seen(); ) assert(rand() % 2);",
        "qsort((char[]){3, 2, 1}, 3, 1, impatient);",
    ];
    const source = `static long flag; struct pair { long first, second; };
        static int seen(void) { return shmem_test(&flag, SHMEM_CMP_EQ, 1); }
        static void wait(void) { while (!seen()) {} }
        static struct pair step(struct pair n) { n.second++; return n; }
        static int impatient(const void *a, const void *b) { for (int n = 0; !seen();) assert(++n < 2); return 0; }
        int main(int count, char **words) {
            shmem_init();
            if (shmem_my_pe() == 0) shmem_atomic_set(&flag, 1, 1);
            else switch (atoi(words[1])) {
                ${waits.map((wait, i) => `case ${i}: { ${wait} } break;`).join("\n")}
                default: wait();
            }
            shmem_finalize();
        }`;
    /** @param {number} number */
    const search = async (number) =>
        JSON.parse((await attempt(source, ["explore", "--pes", "2", "--", `${number}`])).stdout);
    for (const [number, wait] of waits.entries())
        assert.equal((await search(number)).findings[0]?.kind, "crash", wait);
    const { complete, findings, assumes } = await search(waits.length);
    assert.deepEqual([complete, findings, assumes], [true, [], []]);
});

test("a program's mistake is a finding at its line, in its own words, and harms nothing else", async () => {
    /** @type {[string, RegExp][]} */
    const mistakes = [
        ["*(volatile int *)NULL = 1;", /through a NULL pointer/],
        ["*(int *)(20000L * count) = 1;", /segmentation fault$/],
        ['((char *)"text")[count] = 0;', /on writing to a constant/],
        ["static long few[4]; few[5000 * count] = 1;", /past the end of its global/],
        ["memset(malloc(8), 0, 9000 * count);", /past the end of what malloc gave/],
        ['printf("%s", (char *)(long)count);', /through a NULL pointer/],
        ["((void (*)(void))(long)count)();", /through a NULL pointer/],
        ["count /= count - 2;", /division by zero/],
        ["char vast[1000000000L * count]; vast[0] = 1;", /stack overflow/],
        ["main(count, words);", /stack overflow/],
        ["void *block = malloc(1); free(block); free(block);", /already freed/],
        ["assert(count == 7);", /the assertion `count == 7` failed/],
        ["if (count) { if (words) return 3; }", /status 3, which main returned/],
        [
            "shmem_init(); static long sync[4] = {[3] = 1}; shmem_barrier(0, 0, 1, sync);",
            /element 3 of 'pSync'/,
        ],
        ["for (;;) {}", /a loop that nothing can end/],
        [
            "shmem_init(); struct { long key; int (*rows)[2]; } it; it.rows = shmem_malloc(8); shmem_putmem(it.rows, words, 9, 0);",
            /'rows'/,
        ],
    ];
    const source = `int main(int count, char **words) { switch (atoi(words[1])) {
        ${mistakes.map(([code], i) => `case ${i}: { ${code} } break;`).join("\n")}
        } return 0; }`;
    for (const [number, [code, message]] of mistakes.entries()) {
        const { stdout, stderr } = await attempt(source, ["run", "--pes", "1", "--", `${number}`]);
        const [finding] = JSON.parse(stdout || assert.fail(stderr)).findings;
        assert.match(finding?.message ?? "", message, code);
        if (!code.startsWith("main")) assert.equal(finding.line, number + 2, code);
    }
});

test("what cannot be built is an error at its line", async () => {
    /** @type {[string, RegExp][]} */
    const programs = [
        ["int main(void) { return missing; }", /undeclared identifier 'missing'/],
        [
            "int helper(void); int main(void) { return helper(); }",
            /undefined reference to 'helper'/,
        ],
        ["extern int other; int main(void) { return other; }", /undefined reference to 'other'/],
        ["#include <pthread.h>", /not support threads; use the native build/],
        ["#include <omp.h>", /not support OpenMP; use the native build/],
        ["_Thread_local int own; int main(void) { return own; }", /not support threads/],
        ['int main(void) { fopen("a", "w"); }', /not support files; use the native build/],
        ["int main(int n, char **w) { long double x = n; }", /not support `long double`/],
        ['int main(void) { __asm__("nop"); }', /not support assembly language/],
    ];
    for (const [text, message] of programs) {
        const { status, stderr } = await attempt(`\n${text}\n`);
        const error = diagnostics(stderr).find(({ severity }) => severity === "error");
        assert.deepEqual([status, error?.file, error?.line], [2, "a.c", 2], stderr);
        assert.match(error?.message ?? "", message);
    }
    const { status, stderr } = await attempt("int main(void) {}", ["run", "-fopenmp"]);
    assert.equal(status, 2);
    assert.match(stderr, /not support OpenMP; use the native build/);
});

test("256 PEs run with default settings", async () => {
    const files = { "ring.c": readFileSync("scenarios/programs/ring.c") };
    const { stdout } = await engine.run(["run", "ring.c", "--pes", "256", "--json"], { files });
    assert.equal(JSON.parse(stdout).output.at(-1), `PE 0 got ${100 + (255 * 256) / 2}`);
});
