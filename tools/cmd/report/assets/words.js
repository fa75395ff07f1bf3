/* Quantities and pieces in words. */
"use strict";
/* global lod */
/* exported formatTime, formatInstant, formatBytes, formatCount, describe */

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

/** @param {number} count */
function formatCount(count) {
    return count.toLocaleString("en");
}

/**
 * A slice's instant reads as a finding's does, in seconds.
 * @param {number} ns @param {number=} step between an axis's marks
 */
function formatInstant(ns, step) {
    if (!step) return `${(ns / 1e9).toFixed(6)} s`;
    const [unit, size] = lod.extent[1] >= 1e9 ? ["s", 1e9] : ["ms", 1e6];
    return `${(ns / size).toFixed(Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0))} ${unit}`;
}

/**
 * A title, and the lines below it.
 * @param {Piece} piece @returns {string[]}
 */
function describe(piece) {
    const when = `at ${formatInstant(piece.start)}`;
    const noun = piece.row.kind === "thread" ? "calls" : "commands";
    const lines = piece.row.kind === "memory"
        ? [`${formatBytes(piece.total)} held`, `from a change ${when}`,
            piece.longest > piece.total ? `after a peak of ${formatBytes(piece.longest)}` : ""]
        : piece.count === 1
            ? [piece.kind.name, piece.total ? `${formatTime(piece.total)} ${when}` : when]
            : [`${formatCount(piece.count)} ${noun}`,
                `${formatTime(piece.total)} within ${formatTime(piece.end - piece.start)} ${when}`,
                piece.failed ? `${formatCount(piece.failed)} failed or unfinished` : "",
                `The longest: ${piece.kind.name}, ${formatTime(piece.longest)}`];
    return [...lines, piece.row.name].filter(Boolean);
}
