/* The timeline's data, as lod_timeline_json.c writes it. Times are nanoseconds. */
"use strict";
/* global element */
/* exported lod, rows, kinds, LEFT_OUT, WAITS_UNKNOWN, SHADE_WAIT, SHADE_FAILED */
/* exported linesOf, lacksLists, indexAt */

/**
 * What like slices share. `details` and `site` are lists; a call has no `thread` and no waits.
 * @typedef {object} Kind
 * @property {number} shade
 * @property {string} name
 * @property {number} details
 * @property {number} site
 * @property {string} kernel that it launches or enqueues, or ""
 * @property {number} thread the index of the row that has its enqueue, or -1
 * @property {{name: string, number: number}[]} waits with a queue's number; or no name, and an event's
 * @property {number} moreWaits
 *
 * One slice, or several short ones; in a memory row, one or several changes.
 * @typedef {object} Piece
 * @property {Row} row
 * @property {number} index in its row
 * @property {number} start
 * @property {number} end
 * @property {number} reach the latest end of this piece and of all before it
 * @property {number} count
 * @property {number} total time in its slices, or bytes held at its end
 * @property {number} failed
 * @property {number} longest time, or most bytes held; the rest is about that slice
 * @property {number} longestStart
 * @property {Kind} kind
 * @property {number} given the list of its arguments
 * @property {number} enqueued for a command
 * @property {number[]} waitAges how long before that each of its kind's waits was enqueued
 *
 * @typedef {{kind: string, name: string, device: string, process: number, process_name: string}} RowFacts
 * @typedef {RowFacts & {index: number, pieces: Piece[], peak: number, heading: string,
 *                       top: number, plotTop: number, bottom: number}} Row
 * @typedef {[number, number]} Span
 */

const LEFT_OUT = 1; // in the place of a list
const WAITS_UNKNOWN = 2 ** 31 - 1; // in the place of `moreWaits`
const SHADE_WAIT = 11;
const SHADE_FAILED = 13;

/**
 * @type {{extent: Span, work: Span, stretches: Span[], rows: (RowFacts & {pieces: number[][]})[],
 *         kinds: number[][], lists: number[][], texts: string[]}}
 */
const lod = JSON.parse(String(element("timeline-data").textContent));

/** @type {Kind[]} */
const kinds = lod.kinds.map((packed) => {
    const [shade, name = 0, details = 0, site = 0, kernel = 0, thread = 0, moreWaits = 0, ...pairs] =
        packed;
    const waits = Array.from({ length: pairs.length / 2 }, (_, i) =>
        ({ name: lod.texts[pairs[2 * i]], number: pairs[2 * i + 1] }));
    return {
        shade, name: lod.texts[name], details, site, kernel: lod.texts[kernel], thread: thread - 1,
        moreWaits, waits,
    };
});

/**
 * A piece is [step from the last start, length, ...]. A memory row goes on with [most, last]. Others
 * go on with [kind, arguments, delay since the enqueue, ages of the waits...], and a merged one has
 * [-count, total, failed, offset of the longest, its length] before those.
 * @param {Row} row @param {number[][]} packed
 */
function unpack(row, packed) {
    let [start, reach] = [0, 0];
    row.pieces = packed.map(([step, length, ...rest], index) => {
        start += step;
        reach = Math.max(reach, start + length);
        if (row.kind === "memory") rest = [-1, rest[1], 0, 0, rest[0], 0];
        const [minusCount, total, failed, offset, longest] =
            rest[0] < 0 ? rest.splice(0, 5) : [-1, length, 0, 0, length];
        const [kind, given = 0, delay = 0] = rest;
        row.peak = Math.max(row.peak, longest);
        return {
            row, index, start, end: start + length, reach, count: -minusCount, total, failed, longest,
            longestStart: start + offset, kind: kinds[kind], given, enqueued: start + offset - delay,
            waitAges: rest.slice(3),
        };
    });
    return row;
}

const hasHeadings = lod.rows.some((row) => row.process !== lod.rows[0].process);
const rows = lod.rows.splice(0).map((facts, index, all) => {
    const opensProcess = hasHeadings && (index === 0 || facts.process !== all[index - 1].process);
    const heading = opensProcess ? facts.process_name : "";
    return unpack({ ...facts, index, pieces: [], peak: 1, heading, top: 0, plotTop: 0, bottom: 0 },
        facts.pieces);
});

/** @param {number} list */
function linesOf(list) {
    return list === LEFT_OUT ? [] : lod.lists[list].map((text) => lod.texts[text]);
}

/** @param {Piece} piece */
function lacksLists({ given, kind }) {
    return given === LEFT_OUT || kind.details === LEFT_OUT || kind.site === LEFT_OUT;
}

/**
 * How many of the pieces have their start, or their reach, before that time.
 * @param {Piece[]} pieces @param {"start" | "reach"} key @param {number} time
 */
function indexAt(pieces, key, time) {
    let [low, high] = [0, pieces.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (pieces[middle][key] < time) low = middle + 1;
        else high = middle;
    }
    return low;
}
