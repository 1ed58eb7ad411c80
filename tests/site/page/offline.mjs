// The playground without its host, and after its host has a new release.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { site } from "../engines.mjs";
import { arrive } from "../visitor.mjs";

test("a new release replaces the stored one, and then all works offline", async (t) => {
    const copy = mkdtempSync(join(tmpdir(), "pgasim-site-"));
    cpSync(site, copy, { recursive: true, filter: (path) => path !== join(site, "c/clang") });
    const release = () =>
        execFileSync(process.execPath, ["sim/web/page/build/build.js", "offline", copy]);
    t.after(() => rmSync(copy, { recursive: true }));
    const student = await arrive({ serviceWorkers: "allow" }, copy);
    const { page } = student;

    await student.go("sandbox");
    await student.write('pe 0 { print "kept" }');
    await page.waitForFunction(() => navigator.serviceWorker.controller);

    const sandbox = join(copy, "content/sandbox.json");
    writeFileSync(
        sandbox,
        readFileSync(sandbox, "utf8").replace(">Sandbox</h1>", ">The next release</h1>"),
    );
    release();
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await page.getByRole("button", { name: "Reload" }).click();
    await page.getByRole("heading", { name: "The next release" }).waitFor();
    const stored = await page.evaluate(async () =>
        (await (await caches.open((await caches.keys())[0])).keys()).map(({ url }) => url),
    );
    assert.equal(stored.filter((url) => url.includes("sandbox.json")).length, 1);

    await student.server.close();
    await student.reload();
    await student.press("Run");
    await student.sees(/^kept$/m);
    await student.go("course/two-threads");
    await student.press("Run");
    assert.match(await student.picture(), /bad.{1,6}key/);
    await student.choose("Player");
    await page.frameLocator("iframe").locator("#last").click();
    await student.leave();
});
