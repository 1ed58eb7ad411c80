// The C compiler, which is fetched when the first C program is built. It is in ../c/.

/** @type {import("./command.js").Program | undefined} */
let compile;

/** @type {import("./command.js").Program} */
export function cc(call) {
    if (compile) return compile(call);
    call.progress("fetching the C compiler");
    return import(new URL("../c/compiler.js", import.meta.url).href).then(
        async ({ loadCompiler }) => {
            compile = await loadCompiler(call.read, call.progress);
        },
    );
}
