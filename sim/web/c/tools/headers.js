// Part of the build. It prints a folder as JSON, in the form in which the compiler takes its files.
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";

/** @type {(folder: string) => object} */
const treeOf = (folder) =>
    Object.fromEntries(
        readdirSync(folder, { withFileTypes: true }).map((entry) => {
            const path = `${folder}/${entry.name}`;
            return [entry.name, entry.isDirectory() ? treeOf(path) : readFileSync(path, "utf8")];
        }),
    );

console.log(JSON.stringify(treeOf(process.argv[2])));
