// What a student does in the playground. Expected times come from arithmetic: a get is two latencies,
// and four if it must first ask for the key.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { runNative, site } from "./engines.mjs";
import { openPlayground } from "./visitor.mjs";

const FLAG = `heap data, flag
pe 0 { put data@1 = 42
       atomic set flag@1, 1 }
pe 1 { wait flag == 1
       assert data == 42 }
`;
const GETS = "SELECT end_ns - start_ns FROM ops WHERE kind = 'get'";

/** @type {Awaited<ReturnType<typeof openPlayground>>} */
let playground;
/** @type {import("./visitor.mjs").Visitor} */
let student;
/** @type {import("playwright-core").Page} */
let page;

before(async () => {
    playground = await openPlayground();
    student = await playground.visitor();
    page = student.page;
});
afterEach(() => student.assertNoMishaps());
after(() => playground?.close());

/** @param {string} sql */
async function query(sql) {
    await student.choose("SQL");
    await page.getByRole("textbox", { name: "SQL" }).fill(sql);
    await student.press("Query");
    return (await student.rows()).flat();
}

async function freshSandbox() {
    await page.evaluate(() => localStorage.clear());
    await student.go("licences");
    await student.go("sandbox");
}

/** @param {unknown} snapshot */
const linkTo = (snapshot) =>
    `sandbox?link=${deflateSync(JSON.stringify(snapshot)).toString("base64url")}`;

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

test("a long search shows progress and stops; so do an endless program and an endless query", async () => {
    await freshSandbox();
    await student.write("pes 12\nheap n\nall { atomic fetch_add t = n@0, 1; observe t }\n");
    await student.choose("Explore");
    await page.getByRole("button", { name: "Explore" }).click();
    await page.locator("#progress", { hasText: /\d schedules/ }).waitFor();
    await student.press("Stop");
    await student.sees(/^Stopped/m);

    await student.write("max-steps 1000000000000\npe 0 { let i = 1; while i > 0 { i += 1 } }\n");
    await page.locator("#run").click();
    await student.editor.pressSequentially("# still typing");
    await student.press("Stop");
    await student.sees(/^Stopped/m);
    assert.match(await student.text(), /# still typing/);

    await student.run('pe 0 { print "alive" }');
    await student.choose("SQL");
    await page
        .getByRole("textbox", { name: "SQL" })
        .fill("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n");
    await page.getByRole("button", { name: "Query" }).click();
    await student.press("Stop");
    assert.deepEqual(await query("SELECT text FROM output"), ["alive"]);
});

test("running out of memory is a message, a flood of output is cut, and the text is kept", async () => {
    const greedy = "private all_of_it[3GiB]\npe 0 { all_of_it[0] = 1 }";
    await student.run(greedy);
    await student.sees(/Out of memory/);
    assert.equal(await student.text(), greedy);
    await student.run('pe 0 { for i in 1..20000 { print "line", i } }', "--no-trace");
    await student.sees(/line 1\n.*The middle is left out.*line 20000\n/s);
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

test("work survives a reload and a link; a link carries the source and the settings", async () => {
    await freshSandbox();
    const shared = 'pe 0 { print "größe", npes }';
    await student.run(shared, "--pes 7");
    const link = await student.share();
    const mine = 'pe 0 { print "mine", npes }';
    await student.run(mine, "--pes 3");

    await student.go(`${link}).`);
    await student.sees(/größe 7/);
    await student.write("# changed after opening the link");
    await student.go("sandbox");
    await student.reload();
    assert.equal(await student.text(), mine);
    await student.press("Run");
    await student.sees(/mine 3/);

    await student.press("Reset");
    assert.match(await student.text(), /ring/);
    await student.press("Undo");
    assert.equal(await student.text(), mine);

    await page.locator("#open-contents").click();
    await page.locator("#chapters").getByRole("link", { name: "sandbox.scn" }).click();
    await student.editor.getByText("# changed after opening the link").waitFor();
});

test("a link's text stays text, and a damaged link says so", async () => {
    const markup = "</script><img src=x onerror=alert(1)>";
    const name = "<img src=y onerror=alert(2)>.scn";
    const source = `title "${markup}"\npe 0 { print "${markup}"; note "${markup}"; assert 0, "${markup}" }`;
    await student.go(
        linkTo({ files: { [name]: source }, options: { [name]: "--pes 3" }, active: name }),
    );
    await student.sees(/<\/script><img src=x.*3 PEs/s);
    for (const tool of ["Narration", "Step", "SQL", "Player"]) await student.choose(tool);
    await page.frameLocator("iframe").getByRole("heading", { name: markup }).waitFor();
    assert.equal(await page.locator("img[onerror]").count(), 0);

    const whole = linkTo({ files: { "a.scn": FLAG }, options: {}, active: "a.scn" });
    const tooLarge = linkTo({
        files: { "a.scn": " ".repeat(2 ** 21) },
        options: {},
        active: "a.scn",
    });
    for (const link of [
        whole.slice(0, -9),
        linkTo({ files: { "a.scn": 5 }, options: {}, active: "" }),
        tooLarge,
    ]) {
        await student.go(link);
        await page.getByText("This link is damaged").waitFor();
    }
});

test("files and traces go to the command and come back", async () => {
    await freshSandbox();
    await student.run(FLAG);
    await student.press("Download");
    const source = await student.download("sandbox.scn");
    assert.equal(source.bytes.toString(), FLAG);
    await student.press("Download");
    const trace = await student.download("sandbox.db");
    const asked = runNative(["query", trace.name, "SELECT kind FROM findings", "--csv"], {
        files: { [trace.name]: trace.bytes },
    });
    assert.equal(asked.stdout, "kind\nrace\n");

    const files = { "far.scn": "latency 7us\nheap x\npe 0 { get v = x@1 }\n" };
    await student.open("far (1).db", runNative(["run", "far.scn"], { files }).files["far.db"]);
    assert.deepEqual(await query(GETS), ["14000"]);

    await student.open("sandbox.scn", '\ufeffpe 0 {\r\n  print "from Windows"\r\n}\r\n');
    await student.choose("Output");
    await student.press("Run");
    await student.sees(/^from Windows$/m);
    await student.choose("sandbox-old1.scn");
    assert.equal(await student.text(), FLAG);

    await student.open("photo.png", Buffer.from([0x89, 0x50, 0, 0xff]));
    await student.sees(/photo\.png is neither a trace nor text/, page.locator("#toasts"));
    await student.open("cut.db", trace.bytes.subarray(0, 200));
    await student.sees(/cut\.db/, page.locator("#toasts"));
});

test("the keyboard alone edits, runs, leaves the editor, and reaches the tools and the contents", async () => {
    await freshSandbox();
    const { keyboard } = page;
    /** @param {string} selector @param {string} key */
    async function tabTo(selector, key = "Tab") {
        for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
            assert.ok(presses < 60, `${selector} is out of reach`);
            await keyboard.press(key);
        }
    }
    await page.locator("#brand").focus();
    await tabTo(".cm-content");
    await keyboard.press("ControlOrMeta+a");
    await keyboard.type('pe 1 {\nprint "typed", me');
    assert.equal(await student.text(), 'pe 1 {\n  print "typed", me\n}');
    await keyboard.press("ControlOrMeta+Enter");
    await student.sees(/typed 1/);
    await keyboard.press("Escape");
    await tabTo("#tool-tabs button");
    await keyboard.press("End");
    await student.sees(/finalize/);
    await student.editor.focus();
    await keyboard.press("Escape");
    await tabTo("#open-contents", "Shift+Tab");
    await keyboard.press("Enter");
    await tabTo('a[href$="/cache"]', "Shift+Tab");
    await keyboard.press("Enter");
    await page.getByRole("heading", { name: /^6\./ }).waitFor();
});

test("on a phone each pane fits, and a lesson can be read, edited and run", async () => {
    const phone = await playground.visitor({
        viewport: { width: 390, height: 720 },
        isMobile: true,
        hasTouch: true,
    });
    const assertFits = async () =>
        assert.deepEqual(
            await phone.page.evaluate(() =>
                [
                    ...document.querySelectorAll(
                        "html, header, #lesson, .bar, #tool-tabs, .controls, .sheet",
                    ),
                ]
                    .filter((each) => each.scrollWidth > 390)
                    .map((each) => each.id || each.className),
            ),
            [],
        );
    await phone.go("course/ordering");
    await assertFits();
    await phone.page.getByRole("button", { name: "Edit and run" }).tap();
    await phone.run(FLAG);
    await phone.sees(/race at/);
    await phone.press("Code");
    await phone.sees(/race/, phone.editor.locator(".caption"));
    await phone.press("Results");
    for (const tool of ["Pictures", "Narration", "Explore", "Step", "Sweep", "SQL"]) {
        await phone.choose(tool);
        await assertFits();
    }
    phone.assertNoMishaps();
    await phone.page.context().close();
});
