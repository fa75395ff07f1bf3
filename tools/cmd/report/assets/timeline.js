/* The timeline's answers to the pointer and the keyboard. */
"use strict";
/* global element, AXIS_HEIGHT, lod, rows, view, showSpan, zoomAt, xOf, timeAt, indexAt */
/* global describe, draw */

const frame = element("frame");
const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
const REACH_PIXELS = 4;

/** @type {Place | undefined} */
let chosen;
let isDrawPending = false;

function redraw() {
    if (isDrawPending) return;
    isDrawPending = true;
    requestAnimationFrame(() => {
        isDrawPending = false;
        draw(canvas, frame, chosen);
    });
}

/** @param {Place=} place @param {number=} x of the pointer */
function choose(place, x) {
    const tip = element("tip");
    chosen = place;
    tip.textContent = place ? describe(place).filter(Boolean).join("\n") : "";
    if (place) {
        const row = rows[place.row];
        const left = x === undefined ? Math.max(xOf(row.pieces[place.index].start), view.left) : x;
        tip.style.left = `${Math.max(Math.min(left, frame.clientWidth - tip.offsetWidth), 0)}px`;
        tip.style.top = `${frame.offsetTop - frame.scrollTop + row.top + row.height + 2}px`;
    }
    redraw();
}

/**
 * Of nested slices, the innermost.
 * @param {number} x @param {number} y @returns {Place=}
 */
function placeAt(x, y) {
    const down = y + frame.scrollTop;
    const row = rows.findIndex((each) => down >= each.top && down < each.top + each.height);
    if (row < 0 || y < AXIS_HEIGHT || x < view.left) return undefined;
    const { pieces, kind } = rows[row];
    const time = timeAt(x);
    if (kind === "memory") {
        const index = indexAt(pieces, "start", time) - 1;
        return index < 0 ? undefined : { row, index };
    }
    let [best, nearest] = [-1, timeAt(x + REACH_PIXELS) - time];
    const last = indexAt(pieces, "start", time + nearest);
    for (let i = indexAt(pieces, "reach", time - nearest); i < last; i++) {
        const distance = Math.max(pieces[i].start - time, time - pieces[i].end, 0);
        if (distance <= nearest) [best, nearest] = [i, distance];
    }
    return best < 0 ? undefined : { row, index: best };
}

function chosenPiece() {
    return chosen && rows[chosen.row].pieces[chosen.index];
}

/** @param {number} share of the view */
function move(share) {
    const shift = (view.to - view.from) * share;
    showSpan(view.from + shift, view.to + shift);
}

/** @param {number} factor */
function zoom(factor) {
    const piece = chosenPiece();
    const shows = piece && piece.start >= view.from && piece.start <= view.to;
    zoomAt(shows ? piece.start : (view.from + view.to) / 2, factor);
}

/** @param {number} from @param {number} to @param {number} margin as a share of the span */
function fit(from, to, margin) {
    showSpan(from - (to - from) * margin, to + (to - from) * margin);
}

/**
 * Chooses a neighbour, and brings it into view.
 * @param {number} down @param {number} right
 */
function step(down, right) {
    const row = chosen ? Math.min(Math.max(chosen.row + down, 0), rows.length - 1) : 0;
    const { pieces, top, height } = rows[row];
    const current = chosenPiece();
    const wanted = chosen && row === chosen.row
        ? chosen.index + right
        : indexAt(pieces, "reach", current ? current.start : view.from);
    chosen = { row, index: Math.min(Math.max(wanted, 0), pieces.length - 1) };
    const { start, end } = pieces[chosen.index];
    if (end < view.from || start > view.to) move((start - view.from) / (view.to - view.from) - 0.5);
    frame.scrollTop =
        Math.min(Math.max(frame.scrollTop, top + height - frame.clientHeight), top - AXIS_HEIGHT);
}

/** @type {Record<string, () => void>} */
const KEYS = {
    "arrowleft": () => step(0, -1),
    "arrowright": () => step(0, 1),
    "arrowup": () => step(-1, 0),
    "arrowdown": () => step(1, 0),
    "+": () => zoom(2),
    "=": () => zoom(2),
    "w": () => zoom(2),
    "-": () => zoom(0.5),
    "s": () => zoom(0.5),
    "a": () => move(-0.2),
    "d": () => move(0.2),
    "0": () => showSpan(0, lod.end),
    "escape": () => { chosen = undefined; },
    "enter": () => {
        const piece = chosenPiece();
        if (piece) fit(piece.start, piece.end, 0.5);
    },
};

function listenToPointer() {
    let lastX = 0;
    canvas.addEventListener("pointerdown", (event) => {
        canvas.setPointerCapture(event.pointerId);
        lastX = event.offsetX;
        choose(placeAt(event.offsetX, event.offsetY), event.offsetX);
    });
    canvas.addEventListener("pointermove", (event) => {
        const drags = canvas.hasPointerCapture(event.pointerId);
        if (drags) move((lastX - event.offsetX) / view.width);
        lastX = event.offsetX;
        choose(drags ? undefined : placeAt(event.offsetX, event.offsetY), event.offsetX);
    });
    canvas.addEventListener("mouseleave", () => choose());
    canvas.addEventListener("dblclick", (event) => {
        zoomAt(timeAt(event.offsetX), event.shiftKey ? 0.25 : 4);
        choose();
    });
    // A plain wheel still scrolls the page.
    canvas.addEventListener("wheel", (event) => {
        if (event.ctrlKey || event.metaKey)
            zoomAt(timeAt(event.offsetX), 2 ** Math.min(Math.max(-event.deltaY / 40, -1), 1));
        else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) move(event.deltaX / view.width);
        else return;
        event.preventDefault();
        choose();
    }, { passive: false });
}

function listenToKeysAndButtons() {
    frame.addEventListener("keydown", (event) => {
        const action = KEYS[event.key.toLowerCase()];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
        choose(chosen);
    });
    frame.addEventListener("blur", () => choose());
    const buttons = {
        "zoom-all": KEYS["0"],
        "zoom-work": () => fit(...lod.work, 0.02),
        "zoom-in": KEYS["+"],
        "zoom-out": KEYS["-"],
    };
    for (const [id, action] of Object.entries(buttons))
        element(id).addEventListener("click", () => {
            action();
            choose();
        });
}

if (rows.length) {
    listenToPointer();
    listenToKeysAndButtons();
    frame.addEventListener("scroll", redraw);
    window.addEventListener("resize", redraw);
    window.addEventListener("theme", redraw);
    draw(canvas, frame);
}
