// Finding one's way in a long run.
import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    atEveryStep,
    folder,
    isInView,
    lesson,
    open,
    openPlayer,
    page,
    pgasim,
    photograph,
    stepTo,
    textOf,
} from "./driver.mjs";

/** Start-up takes 6 us on 4 PEs. A round then takes 8 us of computing, and 2 us for the get. */
const ROUNDS = `pes 4
heap x, y
all {
  for i in 1..50 {
    compute 8us
    x = i; get v = y@((me + 1) % npes)
  }
}`;

/**
 * @param {string} id of a row of the dialog
 * @param {Record<string, string>} fields
 */
async function goTo(id, fields) {
    if (await page.isHidden("#go-to")) await page.click("#go-to-button");
    for (const [field, value] of Object.entries(fields))
        await (field === "#to-pe" ? page.selectOption(field, value) : page.fill(field, value));
    await page.click(`#go-to-${id} button`);
}

/**
 * @param {number} across the share of the run
 * @param {number} down the share of the PEs
 */
async function clickOverview(across, down) {
    const box = await page.locator("#overview-map").boundingBox();
    assert.ok(box);
    await page.mouse.click(box.x + across * box.width, box.y + down * box.height);
}

test("a long run can be crossed in many ways", async (t) => {
    await open(ROUNDS);

    await t.test("the overview has the profile's shares, and jumps to a PE at a time", async () => {
        // Of 510 us, 400 are computing and 100 are gets.
        assert.match(await textOf("#overview-legend"), /^78% computes20% waits for a transfer/);
        await clickOverview(260 / 510, 5 / 8);
        assert.match(await textOf("#sentence"), /^PE 2 computes/);
        assert.equal(await textOf("#time"), "256.000 us");
        await photograph("overview");
    });

    await t.test("a time", async () => {
        await goTo("time", { "#to-time": " 0.104 ms" });
        assert.equal(await textOf("#time"), "104.000 us");
        await goTo("time", { "#to-time": "105" });
        assert.equal(await textOf("#time"), "105.000 us");
        await goTo("time", { "#to-time": "soon" });
        assert.match(await textOf("#go-to-problem"), /a number with ns, us, ms or s/);
        await goTo("time", { "#to-time": "1s" });
        assert.equal(await textOf("#go-to-problem"), "The last step is at 510.000 us.");
    });

    await t.test("a line's nth execution", async () => {
        await goTo("line", { "#to-line": "6", "#to-execution": "51", "#to-pe": "3" });
        assert.equal(await textOf("#go-to-problem"), "Line 6 has executions 1 to 50 by PE 3.");
        await goTo("line", { "#to-execution": "37" });
        assert.equal(await textOf("#sentence"), "PE 3 stores 37 in its own x.");
        assert.equal(await textOf("#execution"), "execution 37 of 50");
        await page.click("#execution-on");
        assert.equal(await textOf("#sentence"), "PE 3 stores 38 in its own x.");
        await goTo("line", { "#to-line": "6", "#to-execution": "6", "#to-pe": "" });
        assert.equal(await textOf("#sentence"), "PE 1 stores 2 in its own x.");
    });

    await t.test("search", async () => {
        await page.keyboard.press("Home");
        await page.keyboard.press("/");
        await page.keyboard.type("STORES 25 ");
        assert.equal(await textOf("#matches"), "4 found");
        await page.keyboard.press("Enter");
        assert.equal(await textOf("#sentence"), "PE 0 stores 25 in its own x.");
        await page.keyboard.press("Shift+Enter");
        assert.equal(await textOf("#matches"), "4 of 4");
        assert.equal(await textOf("#sentence mark"), "stores 25");
        await page.fill("#search", "y@1 (line");
        assert.equal(await textOf("#matches"), "50 found");
        await page.fill("#search", ".*");
        assert.equal(await textOf("#matches"), "none found");
        await page.keyboard.press("Escape");
    });

    await t.test("the next part", async () => {
        await page.keyboard.press("Home");
        await page.click("#part-on");
        assert.match(await textOf("#timeline-part"), /^part 2 of/);
        await page.click("#back");
        assert.match(await textOf("#timeline-part"), /^part 1 of/);
        await page.keyboard.press("End");
        assert.ok(await page.isDisabled("#part-on"));
    });
});

test("executions count the stores that a C loop merges", async () => {
    const program = `#include <shmem.h>
        long a[1000], b[1000];
        int main(void) {
            shmem_init();
            for (int i = 0; i < 1000; i++) { a[i] = i + 1; b[i] = i + 1; }
            shmem_finalize();
        }`;
    writeFileSync(join(folder, "loop.c"), program);
    pgasim("run", "loop.c", "--pes", "1", "-o", "run.db");
    await openPlayer();
    await goTo("line", { "#to-line": "5", "#to-execution": "7" });
    assert.equal(await textOf("#sentence"), "PE 0 stores 7 in its own a[6].");
    await goTo("line", { "#to-execution": "900" });
    assert.match(await textOf("#execution"), /^execution \d+\.\.1000 of 1000$/);
});

test("the timeline scrolls to a far PE that is followed", async () => {
    await open("pes 20\nheap x\nall { put x@0 = me }");
    await page.selectOption("#follow", "17");
    await page.keyboard.press("Escape");
    await stepTo("PE 17 calls put");
    assert.ok(await isInView(".live text.lit"));
});

test("following a PE steps through what happens on it", async () => {
    await open(lesson("first-key"));
    /** @param {import("./driver.mjs").Sight} sight */
    const look = ({ text }) => [text(".pe.acting .badge"), text("#sentence")];
    const all = await atEveryStep(look);
    await page.selectOption("#follow", "1");
    const followed = await atEveryStep(look);
    assert.deepEqual(
        followed,
        all.filter(([pe]) => pe !== "PE 0"),
    );
    assert.ok(followed.length > 5 && followed.length < all.length);
    await page.waitForURL(/#step=32&pe=1$/);
    await page.reload();
    assert.equal(await page.inputValue("#follow"), "1");
});

test("a page of 16,000 messages is small, and says what explain says", async () => {
    const round = "put x@((me + 1) % npes) = i; quiet; get v = y@((me + 1) % npes)";
    await open(`pes 8\nheap x, y\nall { for i in 1..500 { ${round} } }`);
    assert.ok(statSync(join(folder, "run.html")).size < 5e6);
    await goTo("line", { "#to-line": "3", "#to-execution": "500", "#to-pe": "7" });
    const sentence = await textOf("#sentence");
    assert.match(sentence, /^PE 7 calls put x@0 = 500 /);
    const told = pgasim("explain", "run.db", "--op", /op (\d+)/.exec(sentence)?.[1] ?? "");
    assert.ok(told.replace(/\s+/g, " ").includes(sentence));
    assert.equal(await textOf(".live text.lit"), "put x@0 = 500");
    await page.keyboard.press("End");
    assert.match(await textOf("#sentence"), /The run is over/);
});

test("a page that is cut short shows the whole run, and says how to go on", async () => {
    await open("pes 1\nall { for i in 1..40000 { compute 1us } }");
    await clickOverview(0.75, 0.5);
    const advice = await textOf("#note");
    assert.match(advice, /ends at 19\.999 ms.*pgasim viz TRACE --from (29|30)\d{6}ns/);
    await photograph("cut");
});
