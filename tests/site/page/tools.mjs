// Lessons, the editor and each tool.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { site } from "../engines.mjs";
import { FLAG, freshSandbox, GETS, page, query, student } from "./student.mjs";

test("the front page is the first lesson, already run, within 2.5 MB compressed", async (t) => {
    const fetched = new Set();
    page.on(
        "request",
        (request) => request.url().startsWith(student.url) && fetched.add(request.url()),
    );
    await page.goto(student.url);
    await student.tool.locator("img").waitFor();
    await student.sees(/What does the first get cost\?/, page.getByRole("heading", { level: 1 }));
    await student.sees(/PE 0 read 101/);
    assert.match(await student.picture(), /RKEY_REQ/);
    assert.doesNotMatch(await student.text(), /expect/, "the answers are given away");

    const paths = [...fetched].map((url) => url.slice(student.url.length) || "index.html");
    assert.ok(paths.includes("engine/pgasim.wasm"));
    const bytes = paths.reduce(
        (sum, path) => sum + gzipSync(readFileSync(join(site, path))).length,
        0,
    );
    t.diagnostic(`${bytes} bytes`);
    assert.ok(bytes <= 2_500_000, `${bytes} bytes`);
});

test("the player, the pictures, the narration and SQL show the run, and follow a new one", async () => {
    await student.choose("Player");
    const player = page.frameLocator("iframe");
    await player.locator("#last").click();
    await player.getByText("warm").first().waitFor();
    assert.equal(await page.locator("iframe").getAttribute("sandbox"), "allow-scripts");

    await student.choose("Pictures");
    await student.tool.getByLabel("View").selectOption("states");
    await student.settle();
    assert.match(await student.picture(), /requester/);

    await student.choose("Narration");
    await student.sees(/returns 101 after 4\.000 us/);
    assert.deepEqual(await query(GETS), ["4000", "2000"]);

    await student.press("Settings");
    await page.getByLabel(/^latency/).fill("5us");
    await student.press("Done");
    await student.sees(/has changed since/, page.locator("#results"));
    await student.press("Run");
    assert.deepEqual((await student.rows()).flat(), ["20000", "10000"]);
    await student.press("Reset");

    assert.deepEqual(await query("SELECT 9007199254740993, '<b>,\"'"), [
        "9007199254740993",
        '<b>,"',
    ]);
    await query("DELETE FROM ops");
    await student.sees(/mistake/);
    await student.tool.getByLabel("Stock query").selectOption("exchange");
    await student.sees(/rkey_req.*rkey_resp/s);
});

test("a sweep gives a table and a plot", async () => {
    await student.choose("Sweep");
    await student.tool.getByLabel("Vary").fill("latency=1us, 3us");
    await student.tool.getByLabel("and", { exact: true }).fill("");
    await student.press("Sweep");
    const [near, far] = await student.rows();
    assert.equal(Number(far[1]), 3 * Number(near[1]));
    assert.match(await student.picture(), /latency/);
});

test("a lesson's commands run in place, after those that they need, with an answer's edits", async () => {
    await student.go("course/addresses");
    await student.go("course/first-key");
    await page.locator("summary").last().click();
    await page.getByRole("button", { name: "Run: query first-key.db slowest" }).click();
    await student.sees(/miss +15 +20000/);

    await student.go("course/ordering");
    await page.getByRole("button", { name: /^Run: explore .*races=off/ }).click();
    await student.sees(/2 outcomes/);
    await page.locator("summary").last().click();
    await page.getByRole("button", { name: "Run: explore ordering.scn" }).click();
    await student.sees(/1 outcome:\s+1\.seen = 42/);
    assert.match(await student.text(), /^ +fence$/m);

    for (const command of ["pgasim lessons cache", "test cache.scn"]) {
        await page.getByLabel("A pgasim command").fill(command);
        await page.keyboard.press("Enter");
        await student.settle();
    }
    await student.sees(/ 0 failed/);
    assert.match(await student.text(), /^# Lesson 6/);

    await page.getByRole("link", { name: "context_quiet()" }).click();
    await student.sees(/^\w.*context_quiet\(/, page.locator('[data-anchor="context_quiet"]'));
});

test("errors and findings stand at their lines, and go when they are mended", async () => {
    await freshSandbox();
    await student.run("heap data\npe 0 { put dta@1 = 1 }\n");
    assert.match((await student.captions()).join(), /^pe 0 \{ put dta.* <- unknown name 'dta'/);
    assert.equal(await page.locator(".cm-lintRange-error").textContent(), "dta");
    assert.deepEqual(await student.editor.locator(".keyword").allTextContents(), [
        "heap",
        "pe",
        "put",
    ]);
    await student.run('heap data\npe 0 { print "é😀"; put dta@1 = 1 }\n');
    assert.equal(await page.locator(".cm-lintRange-error").textContent(), "dta");

    await student.run(FLAG);
    assert.match((await student.captions()).join(), /^assert data == 42 \} <- race/);
    await student.press("sandbox.scn:5");
    assert.match(await page.locator("#editor .cm-activeLine").innerText(), /assert/);

    await student.run(FLAG.replace("42\n", "42; fence\n"));
    assert.deepEqual(await student.captions(), []);

    await student.run(FLAG, "--set 'pes=2");
    await student.sees(/quot|string/i, page.locator("#toasts"));
});

test("explore finds a failure that can be replayed, and is complete once it is mended", async () => {
    await student.run(FLAG, "--set races=off");
    await student.sees(/with 0 findings/);
    await student.choose("Explore");
    await student.press("Explore");
    await student.sees(/An order fails/);
    await student.press("Replay the failure");
    await student.sees(/--replay.*data is 0/s);

    await student.write(FLAG.replace("42\n", "42; fence\n"));
    await student.choose("Explore");
    await student.press("Explore");
    await student.sees(/^The search is complete/m);
    await student.tool.getByLabel("Try").selectOption("--random 1000");
    await student.press("Explore");
    await student.sees(/^The search is not complete/m);
});

test("stepping as the network: let the flag overtake, go back, and lose a key", async () => {
    await student.write(FLAG);
    await student.choose("Step");
    for (const choice of [
        /^Run PE 0/,
        /^Run PE 0/,
        /^Deliver PE 0's atomic/,
        /^Run PE 1/,
        /^Run PE 1/,
    ])
        await student.press(choice);
    await student.sees(/The run is over.*data is 0/s);
    await student.press("Back");
    await student.press(/^Deliver PE 0's put/);
    await student.press("Finish");
    await student.sees(/Nothing went wrong/);

    await page.locator("#options").fill("--set exchange=on-demand");
    await student.press("Start again");
    await student.press(/^Run PE 0/);
    await student.press("Drop");
    await student.press("Finish");
    await student.sees(/Deadlock/);
    await student.press("Watch in the player");
    assert.deepEqual(await query("SELECT kind FROM findings"), ["deadlock"]);
});

test("an exercise checks itself, and deleting what is graded does not solve it", async () => {
    const exercise = readFileSync("scenarios/exercises/stale-data.scn", "utf8");
    await student.go("scenarios/exercises/stale-data.scn");
    await student.press("Check");
    await student.sees(/Not yet/);
    assert.match((await student.captions()).join(), /copy = data <- unexpected race/);
    await student.write('pe 0 { print "done" }');
    await student.press("Check");
    await student.sees(/Not yet/);
    await student.write(exercise.replace("= 42\n", "= 42\n  fence\n"));
    await student.press("Check");
    await student.sees(/Solved/);
    await page.locator("#open-contents").click();
    await student.sees(/solved/, page.locator("[aria-current=page]"));
    await page.keyboard.press("Escape");
});

test("a downloaded table has no formulas, and keeps its numbers", async () => {
    await freshSandbox();
    await student.run('pe 0 { print "=1+1"; print "a;@b"; print -5 }\n');
    await query("SELECT text FROM output");
    const { bytes } = await student.download("Download CSV");
    assert.equal(bytes.toString(), "text\n'=1+1\na;'@b\n-5\n");
});
