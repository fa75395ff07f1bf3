/* The timeline's data, the stretch of it that shows, and its words. Times are nanoseconds. */
"use strict";
/* global element */
/* exported AXIS_HEIGHT, HEADING_HEIGHT, rows, view, showSpan, zoomAt, xOf, timeAt, indexAt */
/* exported formatTime, formatInstant, formatBytes, describe, lod */

/**
 * One slice, or several short ones; in a memory row, one or several changes.
 * @typedef {object} Piece
 * @property {number} start
 * @property {number} end
 * @property {number} reach the latest end of this piece and of all before it
 * @property {number} shade
 * @property {string} name of the longest
 * @property {number} count
 * @property {number} total time in its slices, or bytes held at its end
 * @property {number} longest time, or most bytes held
 * @property {number} failed
 * @property {string} details
 * @property {{time: number, row: number}=} enqueue
 *
 * @typedef {{kind: string, name: string, process: number, process_name: string}} RowFacts
 * @typedef {RowFacts & {pieces: Piece[], heading: string, top: number, height: number,
 *                       peak: number}} Row
 * @typedef {{row: number, index: number}} Place
 */

const AXIS_HEIGHT = 26;
const HEADING_HEIGHT = 24;
const NARROWEST_VIEW = 200;

/**
 * As lod_timeline_json.c writes it.
 * @type {{end: number, work: [number, number], texts: string[],
 *         rows: (RowFacts & {pieces: number[][]})[]}}
 */
const lod = JSON.parse(String(element("timeline-data").textContent));

/**
 * @param {number[][]} packed
 * @param {boolean} isMemory
 * @returns {Piece[]}
 */
function unpack(packed, isMemory) {
    let [start, reach] = [0, 0];
    return packed.map(([step, length, ...rest]) => {
        start += step;
        reach = Math.max(reach, start + length);
        const [shade, name, count, a, b, c] = isMemory ? [0, 0, 0, rest[1], rest[0], 0] : rest;
        const isOne = count === 1;
        return {
            start, end: start + length, reach, shade, count,
            name: lod.texts[name],
            total: isOne ? length : a,
            longest: isOne ? length : b,
            failed: isOne ? 0 : c,
            details: isOne ? lod.texts[a] : "",
            enqueue: isOne && c !== undefined ? { time: start - b, row: c } : undefined,
        };
    });
}

/** @returns {Row[]} */
function layOut() {
    const hasHeadings = lod.rows.some((row) => row.process !== lod.rows[0].process);
    let bottom = AXIS_HEIGHT;
    return lod.rows.map((row, i) => {
        const opensProcess = hasHeadings && (i === 0 || row.process !== lod.rows[i - 1].process);
        const pieces = unpack(row.pieces, row.kind === "memory");
        const top = bottom + (opensProcess ? HEADING_HEIGHT : 0);
        const height = row.kind === "memory" ? 48 : 32;
        const peak = pieces.reduce((most, piece) => Math.max(most, piece.longest), 1);
        bottom = top + height;
        return { ...row, pieces, top, height, peak, heading: opensProcess ? row.process_name : "" };
    });
}

const rows = layOut();

/** `left` and `width` are those of the plot, in pixels. */
const view = { from: 0, to: Math.max(lod.end, NARROWEST_VIEW), left: 0, width: 1 };

/** @param {number} from @param {number} to */
function showSpan(from, to) {
    const whole = Math.max(lod.end, NARROWEST_VIEW);
    const length = Math.min(Math.max(to - from, NARROWEST_VIEW), whole);
    view.from = Math.min(Math.max((from + to - length) / 2, 0), whole - length);
    view.to = view.from + length;
}

/** @param {number} time that stays where it is @param {number} factor */
function zoomAt(time, factor) {
    const scale = Math.max(1 / factor, NARROWEST_VIEW / (view.to - view.from));
    showSpan(time - (time - view.from) * scale, time + (view.to - time) * scale);
}

/** @param {number} time */
function xOf(time) {
    return view.left + ((time - view.from) / (view.to - view.from)) * view.width;
}

/** @param {number} x */
function timeAt(x) {
    return view.from + ((x - view.left) / view.width) * (view.to - view.from);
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

/** @param {number} value @param {number} base @param {string[]} units */
function withUnit(value, base, units) {
    let unit = 0;
    for (; value >= base && unit + 1 < units.length; unit++) value /= base;
    return `${value.toFixed(!unit || value >= 100 ? 0 : value >= 10 ? 1 : 2)} ${units[unit]}`;
}

/** @param {number} ns */
function formatTime(ns) {
    return withUnit(ns, 1000, ["ns", "us", "ms", "s"]);
}

/** @param {number} bytes */
function formatBytes(bytes) {
    return withUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

/** @param {number} ns @param {number} step the least difference that must show */
function formatInstant(ns, step) {
    const [unit, size] = view.to >= 1e9 ? ["s", 1e9] : ["ms", 1e6];
    return `${(ns / size).toFixed(Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0))} ${unit}`;
}

/** @param {Place} place @returns {string[]} */
function describe(place) {
    const row = rows[place.row];
    const piece = row.pieces[place.index];
    const when = `at ${formatInstant(piece.start, 1000)}`;
    if (row.kind === "memory")
        return [`${formatBytes(piece.total)} held`, `from a change ${when}`,
            piece.longest > piece.total ? `after a peak of ${formatBytes(piece.longest)}` : ""];
    if (piece.count === 1)
        return [piece.name, piece.total ? `${formatTime(piece.total)} ${when}` : when,
            piece.enqueue ? `${formatTime(piece.start - piece.enqueue.time)} after its enqueue` : "",
            piece.details, row.name];
    return [`${piece.count.toLocaleString("en")} ${row.kind === "thread" ? "calls" : "commands"}`,
        `${formatTime(piece.total)} within ${formatTime(piece.end - piece.start)} ${when}`,
        `The longest: ${piece.name}, ${formatTime(piece.longest)}`,
        piece.failed ? `${piece.failed.toLocaleString("en")} failed` : "", row.name];
}
