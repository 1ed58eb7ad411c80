// A key message, byte by byte. The trace says what the fields are, so this knows no protocol.
import { byId, hex, make } from "./dom.js";
import { run } from "./run.js";

const MAX_BYTES_PER_FIELD = 48;

const keyMessageOfRow = new Map(run.messages.map((message) => [`message-${message.id}`, message]));

/** @param {string} row */
export function hasBytes(row) {
    return keyMessageOfRow.has(row);
}

/**
 * @param {string} payload in hexadecimal
 * @param {import("./run.js").Field} field
 */
function digitsOf(payload, field) {
    const count = Math.min(field.bytes, MAX_BYTES_PER_FIELD);
    const pairs = payload.slice(2 * field.offset, 2 * (field.offset + count)).match(/../g) ?? [];
    return pairs.join(" ").toLowerCase() + (count < field.bytes ? " \u2026" : "");
}

/** @param {import("./run.js").Field} field */
function describeValue({ name, value, bytes }) {
    if (value === null) return `${bytes} bytes`;
    return name === "type" || BigInt(value) > 0xffff ? hex(BigInt(value)) : value;
}

/**
 * Pointing at either of the two lights up both.
 * @param {HTMLElement[]} pair
 */
function link(...pair) {
    for (const element of pair)
        for (const type of ["mouseenter", "mouseleave"])
            element.addEventListener(type, () => {
                for (const each of pair) each.classList.toggle("pointed", type === "mouseenter");
            });
}

/** @param {string} row */
export function showBytes(row) {
    const message = keyMessageOfRow.get(row);
    if (!message) return;
    const strip = make("p", "strip");
    const titles = ["field", "offset", "bytes", "value", "meaning"];
    const table = make(
        "table",
        "",
        make("tr", "", ...titles.map((title) => make("th", "", title))),
    );
    for (const field of run.fieldsOf.get(message.id) ?? []) {
        const className = field.name === "count" ? "count" : "field";
        const digits = digitsOf(message.payload, field);
        const piece = make("span", className, digits);
        const line = make(
            "tr",
            className,
            make("th", "", field.name),
            make("td", "", String(field.offset)),
            make("td", "hex", digits),
            make("td", "", describeValue(field)),
            make("td", "", field.meaning ?? ""),
        );
        link(piece, line);
        strip.append(piece, " ");
        table.append(line);
    }
    byId("bytes-title").textContent =
        `${message.kind.toUpperCase()} from PE ${message.src} to PE ${message.dst}, ` +
        `${message.payload.length / 2} bytes`;
    byId("bytes-body").replaceChildren(strip, table);
    /** @type {HTMLDialogElement} */ (byId("bytes")).showModal();
}
