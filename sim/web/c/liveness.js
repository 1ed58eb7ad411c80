// Which registers a function will read again before it writes them. Only those are part of a
// thread's state, so the search's verdicts rest on no live register being left out.

/** @typedef {import("./lower.js").Instruction} Instruction */

/** A set of registers is a number with a bit for each. Constants are negative. @param {number} operand */
const setOf = (operand) => (operand >= 0 ? 1n << BigInt(operand) : 0n);

/** @type {(instruction: Instruction, index: number) => number[]} */
function successorsOf({ operation, targets }, index) {
    if (operation === "return" || operation === "trap") return [];
    return targets ?? [index + 1];
}

/** @param {bigint} set */
const membersOf = (set) =>
    [...set.toString(2)].reverse().flatMap((bit, register) => (bit === "1" ? [register] : []));

/**
 * Fills in `live` wherever a frame can stand while its thread's state is looked at: at the start of
 * a block, and in a call. Once a call of the program's own code has begun, the callee has its arguments.
 * @param {Instruction[]} code with targets that count from its start
 */
export function markLive(code) {
    const reads = code.map(({ inputs }) => inputs.reduce((set, input) => set | setOf(input), 0n));
    const before = code.map(() => 0n);
    /** @param {number} index */
    const keptAcross = (index) =>
        successorsOf(code[index], index).reduce((set, next) => set | before[next], 0n) &
        ~setOf(code[index].result ?? -1);

    for (let hasGrown = true; hasGrown;) {
        hasGrown = false;
        for (let index = code.length - 1; index >= 0; index--) {
            const live = keptAcross(index) | reads[index];
            hasGrown ||= live !== before[index];
            before[index] = live;
        }
    }
    code.forEach((instruction, index) => {
        if (instruction.operation === "block" || instruction.operation === "call")
            instruction.live = membersOf(
                instruction.callsOwnCode ? keptAcross(index) : before[index],
            );
    });
}
