// A command's files and standard streams, in Emscripten's file system, which lives in memory.

const FOLDER = "/work";
/** An endless run would write gigabytes, and a browser that runs out of them closes the tab. */
const MOST_FILE_BYTES = 256 << 20;

/** @param {any} FS @param {string} stdin @param {import("./output.js").Output} output */
export function redirect(FS, stdin, output) {
    FS.writeFile("/stdin", stdin);
    FS.close(FS.getStream(0));
    FS.open("/stdin", "r");
    for (const [descriptor, name] of /** @type {const} */ ([
        [1, "stdout"],
        [2, "stderr"],
    ]))
        FS.getStream(descriptor).stream_ops = {
            /** @param {unknown} _ @param {Int8Array} memory @param {number} start @param {number} length */
            write(_, memory, start, length) {
                output.write(name, new Uint8Array(memory.buffer, start, length));
                return length;
            },
        };
}

/** Emscripten's `fstat` goes by the name that a file was opened with, so keep that up to date. @param {any} FS */
function followRenames(FS) {
    const rename = FS.rename;
    FS.rename = (/** @type {string} */ from, /** @type {string} */ to) => {
        rename(from, to);
        for (const stream of FS.streams) if (stream) stream.path = FS.getPath(stream.node);
    };
}

/** @param {any} FS */
function limitFileSize(FS) {
    const write = FS.write;
    FS.write = (/** @type {any} */ stream, /** @type {unknown[]} */ ...rest) => {
        if (stream.node.usedBytes > MOST_FILE_BYTES)
            throw new RangeError(
                `out of memory: a trace may take ${MOST_FILE_BYTES >> 20} MiB here, and --no-trace writes none`,
            );
        return write(stream, ...rest);
    };
}

/**
 * Returns the files' nodes. pgasim replaces a file rather than change it, so these stay as they are.
 * @param {any} FS @param {Record<string, string | Uint8Array>} files @returns {Set<unknown>}
 */
export function mountFiles(FS, files) {
    followRenames(FS);
    FS.mkdir(FOLDER);
    FS.chdir(FOLDER);
    const nodes = new Set();
    for (const [name, content] of Object.entries(files)) {
        FS.mkdirTree(`${FOLDER}/${name.slice(0, name.lastIndexOf("/") + 1)}`);
        FS.writeFile(name, content);
        nodes.add(FS.lookupPath(name).node);
    }
    limitFileSize(FS);
    return nodes;
}

/** @param {any} FS @param {Set<unknown>} given @returns {Record<string, Uint8Array>} */
export function newFiles(FS, given) {
    /** @param {string} folder @returns {[string, Uint8Array][]} */
    const below = (folder) =>
        FS.readdir(`${FOLDER}/${folder}`).flatMap((/** @type {string} */ entry) => {
            if (entry === "." || entry === "..") return [];
            const name = folder + entry;
            const { node } = FS.lookupPath(name);
            if (FS.isDir(node.mode)) return below(`${name}/`);
            return given.has(node) ? [] : [[name, FS.readFile(name)]];
        });
    return Object.fromEntries(below(""));
}
