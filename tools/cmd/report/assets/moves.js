/* The ways through the timeline, which the pointer, the keys and the links share. */
"use strict";
/* global element, lod, rows, frame, AXIS_HEIGHT, view, showSpan, zoomAt, pieceNear, state, changed */
/* exported pin, uncover, fit, fitPinned, zoom, step, goTo, goToSpan, goBack, goToStretch */
/* exported showMatches, stepMatch */

const LEAST_PIXELS = 10; // of a piece that a link has led to
const MOST_TRAIL = 100;

/** @param {Piece=} piece @param {number=} place an instant within it */
function pin(piece, place) {
    state.pinned = piece;
    if (piece) state.place = place === undefined ? (piece.start + piece.end) / 2 : place;
    changed();
}

/** @param {number} from @param {number} to @param {number} margin as a share of the span */
function fit(from, to, margin) {
    showSpan(from - (to - from) * margin, to + (to - from) * margin);
    changed();
}

function fitPinned() {
    if (state.pinned) fit(state.pinned.start, state.pinned.end, 0.5);
}

/** @param {number} time */
function centre(time) {
    const half = (view.to - view.from) / 2;
    showSpan(time - half, time + half);
}

/** @param {Piece} piece */
function bringIntoView({ start, end }) {
    if (end < view.from || start > view.to) centre(Math.min(Math.max(state.place, start), end));
}

/**
 * About the pinned piece, if there is one.
 * @param {number} factor
 */
function zoom(factor) {
    const piece = state.pinned;
    if (piece) bringIntoView(piece);
    const { start, end } = piece || { start: view.from, end: view.to };
    zoomAt((Math.max(start, view.from) + Math.min(end, view.to)) / 2, factor);
    if (piece && end - start < view.to - view.from && (start < view.from || end > view.to))
        centre((start + end) / 2);
    changed();
}

/**
 * Scrolls the frame and the page, until neither the header nor the panel covers the row.
 * @param {Row} row
 */
function uncover(row) {
    frame.scrollTop =
        Math.min(Math.max(frame.scrollTop, row.bottom - frame.clientHeight), row.top - AXIS_HEIGHT);
    const origin = frame.getBoundingClientRect().top - frame.scrollTop;
    const ceiling = document.getElementsByTagName("header")[0].offsetHeight;
    const floor = innerHeight - element("pin").offsetHeight - 12;
    window.scrollBy(0, Math.min(Math.max(origin + row.bottom - floor, 0), origin + row.top - ceiling));
}

/**
 * Pins a neighbour. Between rows it keeps to one instant, wherever their pieces lie.
 * @param {number} down @param {number} right
 */
function step(down, right) {
    const { pinned } = state;
    const place = pinned ? state.place : view.from;
    const row = pinned ? rows[pinned.row.index + down] : rows[0];
    const piece = pinned && !down ? row.pieces[pinned.index + right] : row && pieceNear(row, place, Infinity);
    if (!piece) return;
    pin(piece, pinned && down ? place : undefined);
    if (down) centreUnlessShown(place);
    else bringIntoView(piece);
    uncover(row);
}

/** @param {number} time */
function centreUnlessShown(time) {
    if (time < view.from || time > view.to) centre(time);
}

/** Leaves a trail, and brings the timeline into the window and under the keys. */
function setOut() {
    state.trail = [...state.trail.slice(-MOST_TRAIL), { pinned: state.pinned, from: view.from, to: view.to }];
    state.marked = undefined;
    const box = frame.getBoundingClientRect();
    if (box.top < 0 || box.top > innerHeight / 3) element("timeline").scrollIntoView();
    frame.focus({ preventScroll: true });
}

/**
 * It zooms only as far as it must, for the piece to be seen and to fit.
 * @param {Piece} piece
 */
function show(piece) {
    const [length, shown] = [piece.end - piece.start, view.to - view.from];
    pin(piece);
    if (length > shown) fit(piece.start, piece.end, 0.1);
    else if (length && (length / shown) * view.width < LEAST_PIXELS) fit(piece.start, piece.end, 8);
    else if (piece.start < view.from || piece.end > view.to) centre(state.place);
    uncover(piece.row);
}

/** @param {Piece=} piece */
function goTo(piece) {
    if (!piece) return;
    setOut();
    show(piece);
}

/** @param {Span} span @param {Row=} row to bring into the frame */
function goToSpan(span, row) {
    setOut();
    state.marked = span;
    pin();
    if (span[1] > span[0]) fit(...span, 0.15);
    else centreUnlessShown(span[0]);
    if (row) uncover(row);
}

function goBack() {
    const last = state.trail.pop();
    if (!last) return;
    state.marked = undefined;
    showSpan(last.from, last.to);
    pin(last.pinned);
    if (last.pinned) uncover(last.pinned.row);
    else frame.focus({ preventScroll: true });
}

/** To the nearest stretch in which nothing is merged; from within one, to the next. */
function goToStretch() {
    const middle = state.pinned ? state.place : (view.from + view.to) / 2;
    const distance = (/** @type {Span} */ [from, to]) => Math.max(from - middle, middle - to, 0);
    const nearest = [...lod.stretches].sort((a, b) => distance(a) - distance(b))[0];
    const next = lod.stretches[(lod.stretches.indexOf(nearest) + 1) % lod.stretches.length];
    goToSpan(nearest === state.marked ? next : nearest);
}

/**
 * Lights up the matches, and goes to one of them.
 * @param {string} title @param {Piece[]} pieces @param {Piece=} first
 */
function showMatches(title, pieces, first = pieces[0]) {
    state.found = { title, pieces, has: new Set(pieces) };
    setOut();
    if (first) show(first);
    else pin();
}

/** @param {number} direction */
function stepMatch(direction) {
    const { found, pinned } = state;
    if (!found || !found.pieces.length) return;
    const { pieces } = found;
    const own = pinned ? pieces.indexOf(pinned) : -1;
    const later = pieces.findIndex((piece) => piece.start >= (pinned ? pinned.start : view.from));
    const index = own >= 0 ? own + direction : Math.max(later, 0) + Math.min(direction, 0);
    show(pieces[(index + pieces.length) % pieces.length]);
}
