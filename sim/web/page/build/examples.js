// The examples of a Markdown page: which files it uses, and which commands a reader can run.
//
// The browser has no shell. So the page's commands are run here, by sh in a scratch folder, with a
// `pgasim` that only notes its arguments and its input. That settles quotes, loops, pipes and the
// edits that an answer makes with sed. docs/refresh.sh describes the blocks.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, parse } from "node:path";
import { quote } from "shlex";

/** @import { Command, Files } from "../types.js" */
/** @typedef {(argv: string[]) => Promise<import("../../engine/command.js").Result>} Pgasim */

/** Commands that use anything else, such as make or oshrun, are for the native build. */
const PLUMBING = /^(pgasim|printf|echo|sed|cp|mkdir|for) /;
const NATIVE =
    /\$\(|\bpgasim (cc|merge|import|audit)\b|--watch|--against|solutions|protocol=\S+\.c|\b(cd|make|cc|oshrun|mpirun) /;
const RECORDER = `pgasim() { printf '%s\\0' "$@" >&3; printf '\\1' >&3; cat >&3; printf '\\2' >&3; }`;
const SOURCE = /\.(scn|c|h|machine|txt)$/;

/** The options of a command that describe the job, and so suit every command. */
const JOB_OPTION = /(?:--pes|--set|-D|-I|-l) ?(?:'[^']*'|\S+)|-- .*/g;

/** Commands run on a copy of the examples, so that none can change the checkout. */
const scratch = fs.mkdtempSync(join(tmpdir(), "pgasim-site-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
for (const folder of ["scenarios", "docs/examples"])
    fs.cpSync(folder, join(scratch, folder), {
        recursive: true,
        filter: (path) => path !== "scenarios/solutions",
    });

/** Its public fields are those of a Page. */
export class Examples {
    /** @type {Files} */
    files = {};
    /** @type {Files} */
    tails = {};
    /** @type {Files} */
    options = {};
    /** @type {Command[]} */
    commands = [];
    /** @type {Map<string | undefined, number[]>} the commands that made each trace what it is */
    #writers = new Map();
    #folder = fs.mkdtempSync(join(scratch, "page-"));
    #pgasim;

    /** @param {Pgasim} pgasim */
    constructor(pgasim) {
        this.#pgasim = pgasim;
        for (const name of ["scenarios", "docs"])
            fs.symlinkSync(join(scratch, name), join(this.#folder, name));
    }

    /**
     * A block that shows a file, or its beginning.
     * @param {string} path
     * @param {string} text
     * @param {boolean} isNew whether the page itself supplies the file
     */
    show(path, text, isNew) {
        if (isNew) this.#write(path, text);
        const files = this.#gather([path]);
        for (const [name, whole] of Object.entries(files)) this.files[name] ??= whole;
        if (files[path]?.startsWith(text)) this.tails[path] = files[path].slice(text.length);
    }

    /**
     * A "$" line of a console block.
     * @param {string} line
     * @returns {Promise<number[]>} the commands that it amounts to, as indexes
     */
    async type(line) {
        if (!PLUMBING.test(line) || NATIVE.test(line)) return [];
        const { output } = spawnSync("sh", ["-c", `${RECORDER}\n${line}`], {
            cwd: this.#folder,
            stdio: ["ignore", "ignore", "ignore", "pipe"],
            encoding: "utf8",
        });
        const indexes = [];
        for (const call of (output[3] ?? "").split("\x02").slice(0, -1)) {
            const [words, stdin] = call.split("\x01");
            const argv = words.split("\0").slice(0, -1);
            if (argv[0] === "lessons" && argv.length > 1) {
                const { status, stderr, files } = await this.#pgasim(argv);
                if (status !== 0) throw new Error(`${line}: ${stderr}`);
                for (const [name, bytes] of Object.entries(files)) this.#write(name, bytes);
            } else {
                indexes.push(...this.#note(argv, stdin));
            }
        }
        return indexes;
    }

    /**
     * @param {string[]} words
     * @param {string} stdin
     * @returns {number[]} its index, unless it reads a file that only the native build makes
     */
    #note(words, stdin) {
        const index = this.commands.length;
        const argv = words.map((word) => this.#original(word).replace(/\.(png|pdf)$/, ".svg"));
        const written = traceWritten(argv);
        const after = argv.flatMap((word) => (word !== written && this.#writers.get(word)) || []);
        const files = this.#gather(argv.map((word) => word.replace(/^[\w-]+=/, "")));
        const inputs = argv.filter((word) => word !== written && /^[^=]*\.(scn|c|db)$/.test(word));
        if (!inputs.every((word) => word in files || this.#writers.has(word))) return [];
        this.commands.push({ argv, stdin, files, after });

        // A search writes a trace only if it finds something.
        const earlier = (argv[0] === "explore" && this.#writers.get(written)) || [];
        this.#writers.set(written, [...earlier, index]);

        const program = argv.find((word) => word in files && word.endsWith(".c"));
        if (program && /^(run|explore)$/.test(argv[0]))
            this.options[program] ??= argv.map(quote).join(" ").match(JOB_OPTION)?.join(" ") ?? "";
        return [index];
    }

    /**
     * A copy that the page has not changed stands for the file that the student has in the editor.
     * @param {string} word
     */
    #original(word) {
        const text = this.#gather([word])[word];
        const isCopied = (/** @type {string} */ path) =>
            path.endsWith(`/${word}`) && this.files[path] === text;
        return Object.keys(this.files).find(isCopied) ?? word;
    }

    /**
     * @param {string} path
     * @param {string | Uint8Array} contents
     */
    #write(path, contents) {
        fs.mkdirSync(dirname(join(this.#folder, path)), { recursive: true });
        fs.writeFileSync(join(this.#folder, path), contents);
    }

    /**
     * The sources among some words, with those in folders and those that they name in quotes.
     * @param {string[]} words
     * @param {Files} files
     */
    #gather(words, files = {}) {
        for (const path of words.filter((word) => /^\w[\w./-]*$/.test(word) && !(word in files))) {
            const place = join(this.#folder, path);
            if (!fs.existsSync(place)) continue;
            if (fs.statSync(place).isDirectory()) {
                this.#gather(
                    fs.readdirSync(place).map((name) => join(path, name)),
                    files,
                );
            } else if (SOURCE.test(path)) {
                files[path] = fs.readFileSync(place, "utf8");
                const named = [...files[path].matchAll(/"([\w./-]+\.\w+)"/g)];
                this.#gather(
                    named.map(([, name]) => join(dirname(path), name)),
                    files,
                );
            }
        }
        return files;
    }
}

/** @param {string[]} argv */
function traceWritten(argv) {
    if (!["run", "explore", "step"].includes(argv[0])) return undefined;
    const source = argv.find((word) => SOURCE.test(word) && !word.includes("="));
    return (
        argv.find((word) => word.endsWith(".db")) ??
        (source && `${parse(basename(source)).name}.db`)
    );
}
