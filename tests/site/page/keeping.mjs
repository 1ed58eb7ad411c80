// Reloads, links and files.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { runNative } from "../engines.mjs";
import { FLAG, freshSandbox, GETS, page, query, student } from "./student.mjs";

/** @param {unknown} snapshot */
const linkTo = (snapshot) =>
    `sandbox?link=${deflateSync(JSON.stringify(snapshot)).toString("base64url")}`;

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

test("a tab takes up what another one stores", async () => {
    await freshSandbox();
    await student.write("# first");
    const other = await page.context().newPage();
    await other.goto(`${student.url}icon.svg`);
    await other.evaluate(() =>
        localStorage.setItem(
            Object.keys(localStorage).find((key) => key.includes('"file"')) ?? "",
            "# second",
        ),
    );
    await other.close();
    await student.editor.getByText("# second").waitFor();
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
