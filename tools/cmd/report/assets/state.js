/* What the user has pinned, points at and looks for. Whoever changes it, or the view, says so. */
"use strict";
/* global lod, rows, linesOf, SHADE_FAILED */
/* exported state, changed, onChange, patternOf, matching */

const state = {
    /** @type {Piece=} */ pinned: undefined,
    /** @type {Piece=} */ hovered: undefined,
    /** the instant that Up and Down keep to */ place: 0,
    /** @type {Span=} that a link has led to */ marked: undefined,
    /** @type {{pinned?: Piece, from: number, to: number}[]} for Back */ trail: [],
    /** @type {{title: string, pieces: Piece[], has: Set<Piece>}=} */ found: undefined,
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
function onChange(listener) {
    listeners.push(listener);
}

function changed() {
    listeners.forEach((listener) => listener());
}

/**
 * Blanks and equals signs match each other, and buffer#3 is not the start of buffer#31.
 * @param {string} text
 */
function patternOf(text) {
    const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/[\s=]+/g, "[\\s=]+");
    return /#\d+$/.test(text) ? `${escaped}(?!\\d)` : escaped;
}

/** @param {string} text @returns {(piece: Piece) => boolean} */
function mentioning(text) {
    const pattern = new RegExp(patternOf(text), "i");
    const inText = lod.texts.map((each) => pattern.test(each));
    const inList = lod.lists.map((list) => list.some((each) => inText[each]));
    const names = new Set(lod.texts.filter((_, i) => inText[i]));
    return ({ kind, given }) =>
        names.has(kind.name) || names.has(kind.kernel) ||
        inList[kind.details] || inList[given] || inList[kind.site];
}

/**
 * The pieces that meet all that is asked, in order of time. A merged one stands for its longest.
 * @param {{text?: string, name?: string, device?: string, detail?: string, process?: string,
 *          kernel?: string, unfinished?: string}} wanted
 */
function matching({ text, name, device, detail, process, kernel, unfinished }) {
    const mentions = text ? mentioning(text) : () => true;
    return rows.filter((row) => row.kind !== "memory" && (!process || row.process === Number(process)))
        .filter((row) => !device || row.device === device || (row.kind === "queue" && !row.device))
        .flatMap((row) => row.pieces.filter((piece) =>
            (!name || piece.kind.name === name) && (!kernel || piece.kind.kernel === kernel) &&
            mentions(piece) &&
            (!detail || linesOf(piece.kind.details).includes(detail)) &&
            (unfinished === undefined || piece.kind.shade === SHADE_FAILED)))
        .sort((a, b) => a.start - b.start);
}
