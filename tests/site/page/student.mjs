// The student whom most of the page's tests follow. Expected times come from arithmetic: a get is two
// latencies, and four if it must first ask for the key.
import { after, afterEach } from "node:test";
import { arrive, browser } from "../visitor.mjs";

export const FLAG = `heap data, flag
pe 0 { put data@1 = 42
       atomic set flag@1, 1 }
pe 1 { wait flag == 1
       assert data == 42 }
`;
export const GETS = "SELECT end_ns - start_ns FROM ops WHERE kind = 'get'";

export const student = await arrive();
export const { page } = student;

afterEach(() => student.assertNoMishaps());
after(() => browser.close());

/** @param {string} sql */
export async function query(sql) {
    await student.choose("SQL");
    await page.getByRole("textbox", { name: "SQL" }).fill(sql);
    await student.press("Query");
    return (await student.rows()).flat();
}

export async function freshSandbox() {
    await page.evaluate(() => localStorage.clear());
    await student.go("licences");
    await student.go("sandbox");
}
