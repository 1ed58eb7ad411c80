// What the build hands to the page.

/** @typedef {Record<string, string>} Files the text at each path */

/**
 * @typedef {object} Command one that a page prints
 * @property {string[]} argv
 * @property {string} stdin
 * @property {Files} files the sources that it uses, as they are at that point of the page
 * @property {string[]} [columns] those of its CSV that the page keeps, if not all
 * @property {number[]} after the commands that write the traces that it reads
 */

/**
 * @typedef {object} Page
 * @property {string} id
 * @property {string} title
 * @property {string} html
 * @property {Files} files those that start in the editor
 * @property {Files} tails the ends of files that the page leaves out, since they give the answers away
 * @property {Files} options those with which the page runs each C program
 * @property {Command[]} commands
 * @property {{answer: string, key: string}} [task] the file that a student works on, and the one that tests it
 */

/** @typedef {{title: string, pages: {id: string, title: string}[]}} Chapter */

/**
 * @param {string} id
 * @param {string} title
 * @param {string} html
 * @returns {Page} one without examples
 */
export function plainPage(id, title, html) {
    return { id, title, html, files: {}, tails: {}, options: {}, commands: [] };
}
