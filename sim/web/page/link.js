// A workspace as the end of an address: JSON, deflated, in base64url. It follows the "#", so no host sees it.

/** @import { Snapshot } from "./workspace.js" */

/** The most text that a link or an opened source may hold. */
export const MAX_TEXT_BYTES = 1 << 20;
const MAX_FILES = 100;

/** @param {Snapshot} snapshot */
export async function encodeLink(snapshot) {
    const json = new Blob([JSON.stringify(snapshot)]);
    if (json.size > MAX_TEXT_BYTES || Object.keys(snapshot.files).length > MAX_FILES)
        throw new Error("These files are too large for a link. Download them instead.");
    const deflated = await new Response(
        json.stream().pipeThrough(new CompressionStream("deflate")),
    ).arrayBuffer();
    const binary = Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(
        "",
    );
    return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} text
 * @returns {Promise<Snapshot | undefined>} nothing if it is damaged or too large
 */
export async function decodeLink(text) {
    let size = 0;
    const limit = new TransformStream({
        transform(chunk, output) {
            size += chunk.length;
            if (size > MAX_TEXT_BYTES) output.error();
            else output.enqueue(chunk);
        },
    });
    try {
        // A link that was pasted from a sentence may have its full stop or bracket.
        const binary = atob(
            text
                .replace(/[^\w-]/g, "")
                .replaceAll("-", "+")
                .replaceAll("_", "/"),
        );
        const deflated = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]).stream();
        const json = deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
        const { files, options, active } = await new Response(json).json();
        if (Object.keys(files).length > MAX_FILES) return undefined;
        const texts = [...Object.values(files), ...Object.values(options), active];
        return texts.every((text) => typeof text === "string")
            ? { files, options, active }
            : undefined;
    } catch {
        return undefined;
    }
}
