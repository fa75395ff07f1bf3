/* The stretch of the timeline that shows, and where its rows lie. */
"use strict";
/* global element, lod, rows */
/* exported frame, canvas, AXIS_HEIGHT, HEADING_HEIGHT, view, layOut, showSpan, zoomAt, shift, xOf, timeAt */

const frame = element("frame");
const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));

const AXIS_HEIGHT = 26;
const HEADING_HEIGHT = 24;
const NARROWEST_VIEW = 200;
const NARROW_FRAME = 560; // below which a row's name stands above it

/** `left` and `width` are those of the plot, in pixels. */
const view = { from: 0, to: 1, left: 0, width: 1, isNarrow: false };

function layOut() {
    const width = frame.clientWidth;
    view.isNarrow = width < NARROW_FRAME;
    view.left = view.isNarrow ? 8 : Math.min(220, Math.round(width / 4));
    view.width = Math.max(width - view.left - (view.isNarrow ? 8 : 12), 1);
    let bottom = AXIS_HEIGHT;
    for (const row of rows) {
        row.top = bottom + (row.heading ? HEADING_HEIGHT : 0);
        row.plotTop = row.top + (view.isNarrow ? 16 : 0);
        bottom = row.bottom = row.plotTop + (row.kind === "memory" && !view.isNarrow ? 48 : 32);
    }
    // The canvas covers only what the frame shows, and stays in place while its parent scrolls.
    /** @type {HTMLElement} */ (canvas.parentElement).style.height = `${bottom}px`;
}

/** @param {number} from @param {number} to */
function showSpan(from, to) {
    const [first, last] = lod.extent;
    const whole = Math.max(last - first, NARROWEST_VIEW);
    const length = Math.min(Math.max(to - from, NARROWEST_VIEW), whole);
    view.from = Math.min(Math.max((from + to - length) / 2, first), first + whole - length);
    view.to = view.from + length;
}

/** @param {number} time that stays where it is @param {number} factor */
function zoomAt(time, factor) {
    const scale = Math.max(1 / factor, NARROWEST_VIEW / (view.to - view.from));
    showSpan(time - (time - view.from) * scale, time + (view.to - time) * scale);
}

/** @param {number} share of the view */
function shift(share) {
    const distance = (view.to - view.from) * share;
    showSpan(view.from + distance, view.to + distance);
}

/** @param {number} time */
function xOf(time) {
    return view.left + ((time - view.from) / (view.to - view.from)) * view.width;
}

/** @param {number} x */
function timeAt(x) {
    return view.from + ((x - view.left) / view.width) * (view.to - view.from);
}

showSpan(...lod.extent);
