// What a command prints. Its stderr is a terminal, so the progress line comes with it.

const MOST_CHARACTERS = 8 << 20; // of each stream
const ERASE = "\x1b[K";

/** @typedef {"stdout" | "stderr"} Stream */

export class Output {
    #texts = { stdout: "", stderr: "" };
    #seen = { stdout: 0, stderr: 0 };
    #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
    /** @type {string | null} */
    #progress = null;

    /** @param {((stream: Stream, text: string) => void) | undefined} onOutput @param {(line: string) => void} onProgress */
    constructor(onOutput, onProgress) {
        this.onOutput = onOutput;
        this.onProgress = onProgress;
    }

    /** @param {Stream} stream @param {Uint8Array} bytes */
    write(stream, bytes) {
        const text = this.#decoders[stream].decode(bytes, { stream: true });
        // The terminal's code writes a return, the line and an erasure, each at the start of a write.
        if (stream === "stderr" && (text === "\r" || text === `\r${ERASE}`)) this.#progress = "";
        if (stream === "stdout" || this.#progress === null) return this.#add(stream, text);
        this.#progress += text;
        if (!text.endsWith(ERASE)) return;
        const line = this.#progress.slice(1, -ERASE.length);
        this.#progress = null;
        if (line) this.onProgress(line);
    }

    /** The command starts again, and what it prints for the second time is left out. */
    restart() {
        this.#seen = { stdout: 0, stderr: 0 };
    }

    /** @param {RegExp} pattern */
    hasError(pattern) {
        return pattern.test(this.#texts.stderr);
    }

    /** @param {string} [message] */
    finish(message) {
        for (const stream of /** @type {const} */ (["stdout", "stderr"]))
            if (this.#seen[stream] > MOST_CHARACTERS)
                this.#keep(
                    "stderr",
                    `\nOnly the first ${MOST_CHARACTERS >> 20} MiB of ${stream} are shown.\n`,
                );
        if (message) this.#keep("stderr", `${message}\n`);
        return this.#texts;
    }

    /** @param {Stream} stream @param {string} text */
    #add(stream, text) {
        const start = this.#seen[stream];
        this.#seen[stream] += text.length;
        if (start < MOST_CHARACTERS)
            this.#keep(
                stream,
                text.slice(this.#texts[stream].length - start, MOST_CHARACTERS - start),
            );
    }

    /** @param {Stream} stream @param {string} text */
    #keep(stream, text) {
        this.#texts[stream] += text;
        if (text) this.onOutput?.(stream, text);
    }
}
