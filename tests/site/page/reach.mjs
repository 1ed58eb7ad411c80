// By keyboard, and on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { arrive } from "../visitor.mjs";
import { FLAG, freshSandbox, page, student } from "./student.mjs";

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
    const phone = await arrive({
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
    await phone.leave();
});

test("no lesson's table is wider than its column", async () => {
    const links = await page
        .locator('a[href^="#/course/"]')
        .evaluateAll((all) => all.map((each) => each.getAttribute("href") ?? ""));
    assert.ok(links.length >= 24);
    const tooWide = [];
    for (const link of new Set(links)) {
        await student.go(link.slice("#/".length));
        const widths = await page
            .locator("article .scroller:has(table)")
            .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
        if (widths.some((width) => width > 0)) tooWide.push(link);
    }
    assert.deepEqual(tooWide, []);
});
