// The second part of the course in the playground: C in the editor, and an assignment.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { page, student } from "./student.mjs";

test("a C lesson is edited and run in place, and an assignment checks itself", async () => {
    await student.go("course/completion");
    assert.equal(await page.locator("#options").inputValue(), "--pes 3");
    assert.ok((await student.editor.locator(".remote").allTextContents()).includes("shmem_fence"));
    await student.press("Run");
    await student.sees(/3 PEs finished/);
    assert.match((await student.captions()).join(), / <- race at/);

    await student.run("int main(void)\n{\n    return missing;\n}\n");
    assert.match((await student.captions()).join(), /^return missing; <- .*undeclared/);

    await student.go("course/histogram");
    await student.press("Run");
    assert.match((await student.captions()).join(), /shmem_int64_p.* <- race at/);
    await student.open("histogram.c", readFileSync("scenarios/solutions/histogram/histogram.c"));
    await student.press("Check");
    await student.sees(/Solved/);
});
