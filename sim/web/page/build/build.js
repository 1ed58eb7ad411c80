// Builds the page into a site that already holds the engine.
//
//     node build.js page|offline SITE      (from the top of the tree)
//
// "offline" comes last, since the service worker lists every other file.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { plainPage } from "../types.js";
import { writeContent } from "./content.js";
import { escape } from "./markdown.js";

const PAGE = "sim/web/page";
const [step, site] = process.argv.slice(2);

async function buildPage() {
    for (const folder of ["content", "page"])
        fs.rmSync(join(site, folder), { recursive: true, force: true });
    const { load } = await import(pathToFileURL(resolve(site, "engine/command.js")).href);
    const pgasim = await load(fs.promises.readFile);
    const contents = await writeContent(site, (argv) => pgasim.run(argv, {}));

    const { metafile } = await build({
        entryPoints: { main: `${PAGE}/main.js`, style: `${PAGE}/style/all.css` },
        outdir: join(site, "page"),
        bundle: true,
        minify: true,
        format: "esm",
        target: ["chrome114", "firefox125", "safari17"],
        metafile: true,
        loader: { ".woff2": "file", ".svg": "dataurl" },
        define: { CONTENTS: JSON.stringify(contents) },
    });
    for (const name of ["index.html", "icon.svg"])
        fs.copyFileSync(join(PAGE, name), join(site, name));

    fs.mkdirSync(join(site, "licences"), { recursive: true });
    for (const input of Object.keys(metafile.inputs)) {
        const [folder, name] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input) ?? [];
        if (!folder) continue;
        const notice = fs.readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
        if (!notice) throw new Error(`${name} has no licence notice`);
        fs.copyFileSync(
            join(folder, notice),
            join(site, "licences", `${name.replace("@", "").replace("/", "-")}.txt`),
        );
    }
}

function writeLicencePage() {
    const notices = fs.readdirSync(join(site, "licences")).map((name) => {
        const text = fs.readFileSync(join(site, "licences", name), "utf8");
        return `<details><summary>${escape(name.replace(/\.txt$/, ""))}</summary><pre>${escape(text)}</pre></details>`;
    });
    const html = `<h1>Licences</h1><p>The playground contains this work by others.</p>${notices.join("")}`;
    const page = plainPage("licences", "Licences", html);
    fs.writeFileSync(join(site, "content/licences.json"), JSON.stringify(page));
}

async function buildServiceWorker() {
    const outfile = join(site, "service-worker.js");
    fs.rmSync(outfile, { force: true });
    const digests = fs
        .readdirSync(site, { recursive: true, encoding: "utf8" })
        .filter(
            (path) => !/^licences\/|(^|\/)\./.test(path) && fs.statSync(join(site, path)).isFile(),
        )
        .sort()
        .map((path) => [
            path,
            createHash("sha256")
                .update(fs.readFileSync(join(site, path)))
                .digest("base64"),
        ]);
    await build({
        entryPoints: [`${PAGE}/offline/service-worker.js`],
        outfile,
        bundle: true,
        define: { DIGESTS: JSON.stringify(Object.fromEntries(digests)) },
    });
}

if (step === "page") {
    await buildPage();
} else {
    writeLicencePage();
    await buildServiceWorker();
}
