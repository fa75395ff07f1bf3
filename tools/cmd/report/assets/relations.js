/* How pieces belong together: a command, its enqueue, and what it waited for. */
"use strict";
/* global rows, indexAt, SHADE_WAIT */
/* exported pieceNear, callAt, enqueueOf, commandOf, waitsOf, lastToEndIn */

/**
 * Of nested slices, the innermost; if none is within `reach` of the time, none.
 * @param {Row} row @param {number} time @param {number} reach @returns {Piece=}
 */
function pieceNear({ pieces, kind }, time, reach) {
    const after = indexAt(pieces, "start", time + 0.5);
    if (kind === "memory") return pieces[after - 1] || (reach === Infinity ? pieces[0] : undefined);
    let best;
    const first = Math.min(indexAt(pieces, "reach", time), Math.max(after - 1, 0));
    for (const piece of pieces.slice(first, after + 1)) {
        const distance = Math.max(piece.start - time, time - piece.end, 0);
        if (distance <= reach) [best, reach] = [piece, distance];
    }
    return best;
}

/**
 * The call that starts at an instant, or else the piece that holds it.
 * @param {number} process @param {number} time @returns {Piece=}
 */
function callAt(process, time) {
    const found = rows.filter((row) => row.process === process && row.kind === "thread")
        .flatMap((row) => pieceNear(row, time, 0) || []);
    return found.find((piece) => piece.start === time) || found.find((piece) => piece.count > 1) || found[0];
}

/** @param {Piece} command @returns {Piece=} */
function enqueueOf({ kind, enqueued }) {
    if (kind.thread < 0) return undefined;
    const { pieces } = rows[kind.thread];
    for (let i = indexAt(pieces, "start", enqueued); pieces[i] && pieces[i].start === enqueued; i++)
        if (pieces[i].kind.name.startsWith("clEnqueue")) return pieces[i];
    return pieceNear(rows[kind.thread], enqueued, 0);
}

/** @type {Map<number, Piece[]>} */
const byEnqueue = new Map();

/** @param {number} process @param {number} time */
function commandsEnqueuedAt(process, time) {
    if (!byEnqueue.size)
        for (const piece of rows.flatMap((row) => row.kind === "queue" ? row.pieces : [])) {
            if (!byEnqueue.has(piece.enqueued)) byEnqueue.set(piece.enqueued, []);
            /** @type {Piece[]} */ (byEnqueue.get(piece.enqueued)).push(piece);
        }
    return (byEnqueue.get(time) || []).filter((piece) => piece.row.process === process);
}

/** @param {Piece} call @returns {Piece=} */
function commandOf(call) {
    if (call.count > 1 || !call.kind.name.startsWith("clEnqueue")) return undefined;
    return commandsEnqueuedAt(call.row.process, call.start)
        .find((each) => each.kind.thread === call.row.index);
}

/**
 * A user event has no name. A command has no piece and no end if it is merged, or has no times.
 * @typedef {{name: string, number: number, enqueued: number, piece?: Piece, end: number}} Wait
 */

/**
 * The last to end comes first. Those that had ended before the enqueue held nothing up.
 * @param {Piece} command @returns {Wait[]}
 */
function waitsOf(command) {
    const waits = command.kind.waits.map((wait, i) => {
        const enqueued = command.enqueued - command.waitAges[i];
        const piece = commandsEnqueuedAt(command.row.process, enqueued)
            .find((each) => each.kind.name === wait.name && each !== command);
        const end = piece && piece.longest ? piece.longestStart + piece.longest : 0;
        return { ...wait, enqueued, piece, end };
    });
    return waits.filter((wait) => !wait.end || wait.end > command.enqueued).sort((a, b) => b.end - a.end);
}

/**
 * Of the commands that ended while a call waited.
 * @param {Piece} call @returns {Piece=}
 */
function lastToEndIn(call) {
    if (call.count > 1 || call.kind.shade !== SHADE_WAIT) return undefined;
    return rows.filter((row) => row.process === call.row.process && row.kind === "queue")
        .flatMap(({ pieces }) => pieces[indexAt(pieces, "reach", call.end + 1) - 1] || [])
        .filter((piece) => piece.total && piece.end > call.start)
        .sort((a, b) => b.end - a.end)[0];
}
