// Programs that ask for too much.
import assert from "node:assert/strict";
import { test } from "node:test";
import { freshSandbox, page, query, student } from "./student.mjs";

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
