// Builds a C program: clang turns each source into LLVM's form, and link.js makes an image of those.
import { SYSTEM_FOLDER } from "./debug.js";
import { Refusal, unsupported } from "./ir.js";
import { link } from "./link.js";

/**
 * @typedef {{[name: string]: Tree | string | Uint8Array}} Tree
 * @typedef {(argv: string[], files: Tree, options: object) => Tree} Tool
 */

// wasm64 has the sizes and alignments of 64-bit Linux. The code is never compiled any further.
// What gcc only warns of is no error here either.
const FLAGS =
    `-cc1 -triple wasm64-unknown-unknown -emit-llvm -O0 -disable-llvm-passes -discard-value-names
  -debug-info-kind=standalone -dwarf-version=5 -fgnuc-version=4.2.1 -fcommon -fmath-errno -ffp-contract=off
  -fno-builtin-modf -fno-builtin-frexp -complex-range=improved -ftrivial-auto-var-init=zero -ferror-limit 20 -internal-isystem ${SYSTEM_FOLDER}
  -Wno-error=implicit-function-declaration -Wno-error=implicit-int -Wno-error=int-conversion
  -Wno-error=incompatible-function-pointer-types -Wno-error=return-mismatch`.split(/\s+/);
const WITH_VALUE = /^-([DUILl]|include|iquote|isystem)$/;
const FOR_CLANG = /^-([DUI]|W(?![lap],)|w$|std=|pedantic|include|iquote|isystem)/;
const WITHOUT_EFFECT =
    /^-([Ll]|Wl,|pthread$|pipe$|m(arch|tune)=|f(wrapv|PIC|pic|common|no-strict-aliasing|no-omit-frame-pointer)$)/;

/** @type {[RegExp, string][]} */
const MISSING_HEADERS = [
    [/^(pthread|threads|semaphore)\.h$/, "threads"],
    [/^omp\.h$/, "OpenMP"],
    [/^(fcntl|dirent|sys\/stat)\.h$/, "files"],
    [
        /^(sys\/\w+|setjmp|signal|getopt|locale|wchar|wctype|fenv|tgmath|err|error|malloc|memory|alloca|libgen)\.h$/,
        "this header",
    ],
];
const MOST_REMEMBERED = 16;

/** @param {string[]} options */
function optionsForClang(options) {
    const kept = [];
    for (let at = 0; at < options.length;) {
        const words = options.slice(at, (at += WITH_VALUE.test(options[at]) ? 2 : 1));
        if (FOR_CLANG.test(words[0])) kept.push(...words);
        else if (!WITHOUT_EFFECT.test(words[0]))
            throw unsupported(`the compiler's option ${words[0]}`);
    }
    return kept;
}

/** All but the traces and other binary files. @param {any} FS @param {string} folder @returns {Tree} */
function readTree(FS, folder) {
    /** @type {Tree} */
    const tree = Object.create(null);
    for (const name of FS.readdir(folder).filter(
        (/** @type {string} */ name) => !/^\.\.?$|\.db(\b|$)/.test(name),
    )) {
        const path = `${folder}/${name}`;
        tree[name] = FS.isDir(FS.stat(path).mode) ? readTree(FS, path) : FS.readFile(path);
    }
    return tree;
}

/** The compiler's own file system would take ".." for ".". @param {string} path */
function withoutParents(path) {
    const names = [];
    for (const name of path.split("/"))
        if (name === "..") names.pop();
        else if (name !== "." && name !== "") names.push(name);
    return names.join("/");
}

/** @param {string} messages */
const explainHeaders = (messages) =>
    messages.replace(/fatal error: '(.*)' file not found/g, (message, header) => {
        const [, feature] = MISSING_HEADERS.find(([pattern]) => pattern.test(header)) ?? [];
        return feature
            ? `error: ${header}: ${unsupported(feature).message}`
            : message.replace("fatal ", "");
    });

/** `text` is missing if it has errors. @param {Tool} llvm @param {string[]} argv @param {string} folder @param {Tree} tree */
function runClang(llvm, argv, folder, tree) {
    const written = { stdout: "", stderr: "" };
    /** @param {"stdout" | "stderr"} name */
    const collect =
        (name, decoder = new TextDecoder()) =>
        (/** @type {Uint8Array?} */ bytes) => {
            if (bytes) written[name] += decoder.decode(bytes, { stream: true });
        };
    try {
        const options = {
            synchronously: true,
            decodeASCII: false,
            stdout: collect("stdout"),
            stderr: collect("stderr"),
        };
        llvm(
            ["clang", ...FLAGS, "-working-directory", folder, "-o", "-", ...argv],
            { [folder.slice(1)]: tree },
            options,
        );
        return { text: written.stdout, errors: written.stderr };
    } catch (error) {
        if (error instanceof RangeError && /stack/.test(error.message))
            throw unsupported("code that nests so deeply");
        if (typeof Object(error).code !== "number") throw error;
        return { errors: explainHeaders(written.stderr) };
    }
}

/** @param {Tool} llvm @param {string[]} words the options, "--", and the sources @param {string} folder @param {Tree} tree */
function build(llvm, words, folder, tree) {
    const sources = words.slice(words.lastIndexOf("--") + 1),
        texts = [];
    let errors = "";
    try {
        const options = optionsForClang(words.slice(0, words.lastIndexOf("--")));
        for (const source of sources) {
            const unit = runClang(llvm, [...options, "-x", "c", source], folder, tree);
            errors += unit.errors;
            if (unit.text === undefined) return { status: 1, errors };
            texts.push(unit.text);
        }
        return { status: 0, output: link(texts), errors };
    } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const { file, line } = error.site ?? { file: sources[0], line: 1 };
        return { status: 1, errors: `${errors}${file}:${line}: error: ${error.message}\n` };
    }
}

/**
 * Each part is gzipped under another ending, so that no host need compress it, and none unpacks it.
 * @param {import("../engine/command.js").Read} read @param {(line: string) => void} progress
 * @returns {Promise<import("../engine/command.js").Program>}
 */
export async function loadCompiler(read, progress) {
    const { runLLVM, pgasim } = await import(new URL("clang/clang.js", import.meta.url).href);
    pgasim.resolve = withoutParents;
    pgasim.fetch = async (/** @type {URL} */ url) => {
        if (url.pathname.endsWith(".tar")) return new Response(""); // headers.json takes its place
        let shownMegabytes = 0;
        const packed = await read(new URL(`${url.href}.packed`), (bytes) => {
            const megabytes = Math.floor(bytes / 1e6);
            if (megabytes > shownMegabytes)
                progress(`fetching the C compiler: ${(shownMegabytes = megabytes)} MB`);
        });
        const body = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
        return new Response(body, { headers: { "content-type": "application/wasm" } });
    };
    const headers = JSON.parse(
        new TextDecoder().decode(await read(new URL("clang/headers.json", import.meta.url))),
    );
    await runLLVM(null, {}, { fetchProgress() {} });
    /** @type {Tool} */
    const llvm = (argv, files, options) =>
        runLLVM(argv, { ...files, [SYSTEM_FOLDER.slice(1)]: headers }, options);

    // Stepping, sweeps and the variants of a test build the same program again and again.
    /** @type {Map<string, ReturnType<typeof build>>} */
    const built = new Map();
    const latin1 = new TextDecoder("latin1");
    return ({ argv, FS }) => {
        const tree = readTree(FS, FS.cwd());
        const key = JSON.stringify([argv, tree], (_, value) =>
            value instanceof Uint8Array ? latin1.decode(value) : value,
        );
        const answer = built.get(key) ?? build(llvm, argv.slice(1), FS.cwd(), tree);
        built.set(key, answer);
        if (built.size > MOST_REMEMBERED) built.delete([...built.keys()][0]);
        return answer;
    };
}
