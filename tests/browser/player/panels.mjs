// The panels show the state of the sentence on screen.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LAPTOP, PHONE, atEveryStep, folder, isInView, lesson, open } from "./driver.mjs";
import { openPlayer, page, pgasim, photograph, stepTo, textOf } from "./driver.mjs";

/** @type {[RegExp, RegExp][]} what a sentence says of a PE, and what its card must then say */
const CLAIMS = [
    [/^PE (\d+) computes/, /computes/],
    [/reaches PE (\d+), which is computing/, /computes/],
    [/^PE (\d+) calls/, /^in \w+$/],
    [/^PE (\d+) is inside/, /^in /],
    [/reaches PE (\d+), which is inside/, /^in /],
    [/^PE (\d+)'s .* returns/, /^$/],
    [/^PE (\d+) has finished/, /^in finalize$/],
];

test("no card runs ahead of the sentence", async () => {
    const unmet = new Set(CLAIMS);
    for (const name of ["busy-target", "first-key"]) {
        await open(lesson(name));
        const steps = await atEveryStep(({ all, text }) => ({
            sentence: text("#sentence"),
            cards: all(".activity").map((card) => card.textContent ?? ""),
            changes: all(".changed").length,
        }));
        for (const { sentence, cards, changes } of steps) {
            for (const claim of CLAIMS.filter(([words]) => words.test(sentence))) {
                assert.match(cards[Number(claim[0].exec(sentence)?.[1])], claim[1], sentence);
                unmet.delete(claim);
            }
            assert.equal(changes, Number(/stores|makes an entry|unpacks/.test(sentence)), sentence);
        }
    }
    assert.deepEqual([...unmet], []);
});

test("nor do the states and the timeline", async () => {
    await open(lesson("first-key"));
    await stepTo("PE 0 stores 100");
    const stores = "#timeline .live text[data-row^=store]:not(.future)";
    assert.equal(await page.locator(stores).count(), 1);
    await stepTo("PE 1 stores 101");
    assert.equal(await page.locator(stores).count(), 2);
    await stepTo("makes an entry");
    assert.match(await textOf("#machines"), /requester: idle.*cache: pending/);
    await stepTo("The RKEY_RESP from PE 1 reaches");
    assert.match(await textOf("#machines"), /cache: pending/);
    await stepTo("unpacks the key");
    assert.match(await textOf("#machines"), /cache: cached/);
});

test("an object appears with each PE's own malloc, and without its forerunner's values", async () => {
    await open("all { malloc old[2]; old[0] = 7; free old; malloc fresh[2]; fresh[1] = 1 }");
    await stepTo("PE 0 calls malloc");
    assert.equal(await textOf('[data-pe="1"] .object'), "");
    await stepTo("PE 1 calls malloc");
    assert.match(await textOf('[data-pe="1"] .object'), /^old/);
    await stepTo("PE 0 stores 1 in");
    assert.equal(await textOf('[data-pe="0"] .object:has(.changed) .cell'), "0 | 01");
});

test("the card of a crashed PE says so from then on", async () => {
    await open(
        "heap x\nfault crash pe 1 at 5us\npe 1 { compute 20us }\npe 0 { compute 9us; get v = x@1 }",
    );
    const steps = await atEveryStep(({ text }) => [text("#sentence"), text(".activity")]);
    const crash = steps.findIndex(([sentence]) => sentence.includes("PE 1 crashes"));
    assert.ok(crash > 0 && crash < steps.length - 2);
    steps.forEach(([, cards], i) =>
        assert.equal(cards.endsWith("| has crashed"), i >= crash, cards),
    );
    // PE 0 computes for 9 us and PE 1 for 2, of the 23 + 5 us for which they live.
    assert.match(await textOf("#overview-legend"), /39% computes/);
    assert.doesNotMatch(await textOf(".live"), /computes for\s*ever/);
    await photograph("crash");
});

test("the cell that changed is in view", async () => {
    await open(`pes 7\nheap a[40], b[8], c[8], d[8], e[8], f[8], g[40]
        pe 0 { put g[37]@6 = 1; quiet; put a[21]@1 = 2; quiet; put g[0]@3 = 3; quiet; f[7] = 4 }`);
    for (const size of [LAPTOP, PHONE]) {
        await page.setViewportSize(size);
        const seen = await atEveryStep(({ all, isInView }) =>
            all(".cell.changed")
                .filter(isInView)
                .map((cell) => cell.getAttribute("title")),
        );
        assert.deepEqual(seen.flat(), ["g[37]", "a[21]", "g[0]", "f[7]"]);
    }
});

test("both lines of a race are marked and in view, however far apart", async () => {
    await open(`heap x\npe 0 { put x@1 = 1 }${"\n".repeat(60)}pe 1 { compute 5us; print x }`);
    await stepTo("Finding: race");
    for (const size of [LAPTOP, PHONE]) {
        await page.setViewportSize(size);
        await page.keyboard.press("Escape");
        assert.equal(await textOf(".racing .number"), "2 | 62");
        assert.equal(await textOf(".racing .badge"), "PE 0's put | PE 1's load");
        assert.ok(await isInView(".racing"));
        await photograph(`race-${size.width}`);
    }
});

test("a C program's long names fit, and its race may span files", async () => {
    writeFileSync(
        join(folder, "body.c"),
        "#include <shmem.h>\nvoid weigh(double *mass)\n{\n    shmem_double_p(mass, 1.5, 1);\n}\n",
    );
    writeFileSync(
        join(folder, "bodies.c"),
        `#include <shmem.h>
        struct { double position[2], mass; } grid[4][3];
        long a_name_for_a_counter_that_is_far_longer_than_any_card_is_wide;
        void weigh(double *mass);
        int main(void) {
            shmem_init();
            if (shmem_my_pe() == 0) weigh(&grid[2][1].mass);
            else a_name_for_a_counter_that_is_far_longer_than_any_card_is_wide = 1 + grid[2][1].mass;
            shmem_finalize();
        }`,
    );
    pgasim("cc", "bodies.c", "body.c", "-o", "bodies");
    pgasim("run", "bodies", "--pes", "2", "-o", "run.db");
    await openPlayer();
    for (const size of [LAPTOP, PHONE]) {
        await page.setViewportSize(size);
        const seen = await atEveryStep(({ all, isInView }) =>
            all(".changed")
                .map((cell) => cell.closest(".member, .object")?.querySelector(".name"))
                .map((name) => name && isInView(name) && name.textContent?.slice(0, 15)),
        );
        assert.deepEqual(seen.flat(), ["a_name_for_a_co", "grid[2][1].mass"]);
        await page.keyboard.press("Home");
        await stepTo("Finding: race");
        assert.match(await textOf(".racing"), /shmem_double_p\(mass/);
        assert.match(await textOf(".racing"), /1 \+ grid/);
        assert.ok(await isInView(".racing"));
        await photograph(`program-${size.width}`);
    }
});

test("the highlight lies under a bar, which keeps its colours", async () => {
    await open(lesson("first-key"));
    await stepTo("returns 101 after 4.000 us");
    const fills = await page.evaluate(() => {
        const bar =
            document.querySelector(".live rect.lit")?.getBoundingClientRect() ?? new DOMRect();
        return [0.4, 0.8].map((share) =>
            document
                .elementFromPoint(bar.x + bar.width / 2, bar.y + share * bar.height)
                ?.getAttribute("fill"),
        );
    });
    // PALE_ORANGE for the key, and PALE_GREEN for the reply.
    assert.deepEqual(fills, ["#fbd9a0", "#bfe6d8"]);
    assert.equal(await page.locator(".glow rect").count(), 1);
});

test("only the acting thread's badge is lit", async () => {
    await open(lesson("two-threads"));
    const steps = await atEveryStep(({ text }) => [text("#sentence"), text("#source .acting")]);
    const named = new Set();
    for (const [sentence, lit] of steps) {
        assert.doesNotMatch(lit, /\|/, sentence);
        const [, pe, thread] = /^PE (\d+)'s thread (\d+)/.exec(sentence) ?? [];
        if (thread) assert.equal(lit, `PE ${pe} T${thread}`, sentence);
        if (thread) named.add(thread);
    }
    assert.equal(named.size, 2);
});

test("keys and states give way when no key moves", async () => {
    await open("heap x\npe 0 { put x@1 = 1 }");
    assert.ok(await page.isHidden("#states-panel"));
    assert.equal(await textOf(".entry"), "");
    await page.click("#keys-button");
    assert.match(await textOf('[data-pe="0"] .entry'), /PE 1 heap/);
    await open("exchange on-demand\nheap x\npe 0 { put x@1 = 1 }");
    assert.ok(await page.isVisible("#states svg"));
    assert.match(await textOf("#pes"), /mkeys_cache/);
});
