/* Shortens a name to its room, so that it still differs from the other names. */
"use strict";
/* global rows, kinds */
/* exported shorten */

const SHORTEST_LABEL = 6;

/** @param {string} a @param {string} b */
function commonLength(a, b) {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
}

/** For each name, how much of its start it shares with another. */
const sharedStarts = new Map(
    [...new Set([...kinds.map((kind) => kind.name), ...rows.flatMap((row) => [row.name, row.heading])])]
        .sort().map((name, i, all) =>
            [name, Math.max(commonLength(name, all[i - 1] || ""), commonLength(name, all[i + 1] || ""))]));

/**
 * It keeps the start, and then the end or the place where it first differs; "" if too little fits.
 * @param {string} name @param {number} length
 */
function shorten(name, length) {
    if (name.length <= length) return name;
    if (length < SHORTEST_LABEL) return "";
    const head = Math.ceil((length - 1) / 2);
    const tail = length - 1 - head;
    const shared = sharedStarts.get(name) || 0;
    if (shared < head || shared >= name.length - tail) return `${name.slice(0, head)}…${name.slice(-tail)}`;
    if (shared < length - 1) return `${name.slice(0, length - 1)}…`;
    const from = shared - (tail >> 2);
    return `${name.slice(0, head)}…${name.slice(from, from + tail - 1)}…`;
}
