// Graphviz's `dot`, which is fetched when the first picture is drawn.

/** @type {any} */
let graphviz;

/** @type {import("./command.js").Program} */
export function dot({ argv, input }) {
    if (argv[1] !== "-Tsvg")
        return { status: 1, errors: "in a browser it draws only SVG; write a .svg file" };
    if (!graphviz)
        return import(new URL("graphviz.js", import.meta.url).href).then(async ({ instance }) => {
            graphviz = await instance();
        });
    const { output, errors } = graphviz.render(new TextDecoder().decode(input), { format: "svg" });
    return {
        status: output ? 0 : 1,
        output,
        errors: errors.map((/** @type {Error} */ error) => error.message).join("\n"),
    };
}
