// Emscripten links this into its own script. See imports.h.
// @ts-nocheck
/* global mergeInto, LibraryManager, Module */
mergeInto(LibraryManager.library, {
    web_run_program: function (argv, input, inputBytes, output, errors) {
        return Module.runProgram(argv, input, inputBytes, output, errors);
    },
    // The linker wants these, though they are gone before the module runs. See fibers.c.
    start_unwind: function () {},
    stop_unwind: function () {},
    start_rewind: function () {},
    stop_rewind: function () {},
});
