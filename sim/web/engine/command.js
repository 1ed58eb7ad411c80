// Runs pgasim's command line in this thread. Each command gets a new instance of the module, with
// its own memory and files, as a process would. It works in a Worker and under Node.
import { cc } from "./cc.js";
import { dot } from "./dot.js";
import { mountFiles, newFiles, redirect } from "./files.js";
import { Output } from "./output.js";

/**
 * @typedef {object} Options
 * @property {Record<string, string | Uint8Array>} [files] all that the working folder holds
 * @property {string} [stdin]
 * @property {(stream: "stdout" | "stderr", text: string) => void} [onOutput]
 * @property {(line: string) => void} [onProgress] ten times a second, after half a second
 *
 * @typedef {"exited" | "stopped" | "out-of-memory" | "crashed" | "unavailable"} End
 *
 * @typedef {object} Result
 * @property {number} status
 * @property {End} end unless it is "exited", stderr ends with a message for the user
 * @property {string} stdout
 * @property {string} stderr
 * @property {Record<string, Uint8Array>} files those that the command made or changed
 */

/**
 * What `process_run` starts. C cannot wait for a promise, so if a program returns one, the command
 * is run again once that has settled. The program must then have its answer ready.
 *
 * @typedef {object} Call
 * @property {string[]} argv
 * @property {Uint8Array} input
 * @property {any} FS the command's files, as Emscripten's file system
 * @property {(line: string) => void} progress
 * @property {Read} read
 *
 * @typedef {(url: URL, onBytes?: (count: number) => void) => Promise<BufferSource>} Read
 * @typedef {{status: number, output?: string | Uint8Array, errors?: string}} Answer
 * @typedef {(call: Call) => Answer | Promise<unknown>} Program
 */

/** @type {Map<string, Program>} */
const programs = new Map([
    ["cc", cc],
    ["dot", dot],
]);

const STATUS_ENVIRONMENT = 3;
const STATUS_INTERRUPTED = 130;
const encoder = new TextEncoder();

/** @param {any} instance @param {string | Uint8Array} data @returns {[number, number]} */
function copyIn(instance, data) {
    const bytes = typeof data === "string" ? encoder.encode(data) : data;
    const address = instance._malloc(bytes.length + 1);
    if (!address) throw new RangeError("out of memory");
    instance.HEAPU8.set(bytes, address);
    instance.HEAPU8[address + bytes.length] = 0;
    return [address, bytes.length];
}

/** Answers `web_run_program`. @param {any} instance @param {Output} output @param {Read} read */
function programRunner(instance, output, read) {
    /** @param {number} text @param {"stdout" | "stderr"} stream @param {string | Uint8Array} data */
    const deliver = (text, stream, data = "") => {
        const [address, length] = copyIn(instance, data);
        if (text) instance._text_add_bytes(text, address, length);
        else output.write(stream, instance.HEAPU8.subarray(address, address + length));
        instance._free(address);
    };
    /** @type {(...addresses: number[]) => number} */
    return (words, input, inputBytes, outputText, errorsText) => {
        const argv = [];
        for (let at = words / 4; instance.HEAPU32[at]; at++)
            argv.push(instance.UTF8ToString(instance.HEAPU32[at]));
        const answer = programs.get(argv[0])?.({
            argv,
            input: instance.HEAPU8.slice(input, input + inputBytes),
            FS: instance.FS,
            progress: output.onProgress,
            read,
        });
        if (!answer) return -1;
        if (answer instanceof Promise) throw answer;
        deliver(outputText, "stdout", answer.output);
        deliver(errorsText, "stderr", answer.errors);
        return answer.status;
    };
}

/** Returns the exit status. @param {any} instance @param {string[]} argv @returns {number} */
function callMain(instance, argv) {
    const words = ["pgasim", ...argv].map((word) => copyIn(instance, word)[0]);
    const [address] = copyIn(instance, new Uint8Array(Uint32Array.of(...words, 0).buffer));
    try {
        return instance._exit(instance._main(words.length, address));
    } catch (error) {
        const { name, status } = Object(error);
        if (name === "ExitStatus") return status;
        throw error;
    }
}

/** @param {unknown} error @returns {[End, string]} */
function explain(error) {
    const cause = error instanceof Error ? error.message : String(error);
    if (/memory|allocation failed/i.test(cause) && !/out of bounds/.test(cause))
        return [
            "out-of-memory",
            `${cause.startsWith("out of memory") ? cause : `out of memory (${cause})`}; try a smaller run, or the native build`,
        ];
    if (/call stack|recursion/i.test(cause))
        return ["crashed", "this nests too deeply for the browser's stack; try the native build"];
    return ["crashed", `the simulator crashed, which is a bug in pgasim: ${cause}`];
}

/**
 * @param {Read} read
 */
export async function load(read) {
    const [module, { default: start }] = await Promise.all([
        read(new URL("pgasim.wasm", import.meta.url)).then((bytes) => WebAssembly.compile(bytes)),
        import(new URL("pgasim.js", import.meta.url).href),
    ]);

    /** @returns {Promise<any>} */
    const instantiate = () =>
        new Promise((resolve, reject) => {
            start({
                preRun: [(/** @type {any} */ { ENV }) => (ENV.NO_COLOR = "1")],
                printErr: () => {}, // it only repeats what is thrown
                instantiateWasm(
                    /** @type {WebAssembly.Imports} */ imports,
                    /** @type {any} */ receive,
                ) {
                    WebAssembly.instantiate(module, imports).then(receive).catch(reject);
                    return {};
                },
            }).then(resolve, reject);
        });

    /**
     * @param {string[]} argv
     * @param {Options & {shouldStop?: () => boolean}} [options] `shouldStop` is asked with each progress line
     * @returns {Promise<Result>}
     */
    async function run(argv, { files = {}, stdin = "", onOutput, onProgress, shouldStop } = {}) {
        /** @type {any} */
        let instance;
        /** @type {End} */
        let end = "exited";
        const output = new Output(onOutput, (line) => {
            onProgress?.(line);
            if (end !== "exited" || !shouldStop?.()) return;
            end = "stopped";
            instance._web_interrupt();
        });
        for (;;) {
            try {
                instance = await instantiate();
                instance.runProgram = programRunner(instance, output, read);
                redirect(instance.FS, stdin, output);
                const given = mountFiles(instance.FS, files);
                const status = callMain(instance, argv);
                const made = newFiles(instance.FS, given);
                if (end !== "exited")
                    return {
                        status: STATUS_INTERRUPTED,
                        end,
                        ...output.finish("Stopped."),
                        files: made,
                    };
                if (status === STATUS_ENVIRONMENT && output.hasError(/error: .*out of memory/))
                    end = "out-of-memory";
                return { status, end, ...output.finish(), files: made };
            } catch (error) {
                const failure =
                    error instanceof Promise
                        ? await error.then(
                              () => null,
                              (why) => why,
                          )
                        : error;
                if (failure) {
                    const [how, message] =
                        error instanceof Promise
                            ? /** @type {const} */ ([
                                  "unavailable",
                                  `a part of the playground could not be loaded: ${failure}`,
                              ])
                            : explain(failure);
                    return {
                        status: STATUS_ENVIRONMENT,
                        end: how,
                        ...output.finish(`pgasim: error: ${message}`),
                        files: {},
                    };
                }
                output.restart();
            }
        }
    }

    return { run };
}
