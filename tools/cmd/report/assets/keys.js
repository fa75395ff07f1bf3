/* The timeline's keys and buttons. */
"use strict";
/* global element, lod, rows, frame, shift, enqueueOf, commandOf, waitsOf, lastToEndIn, state, changed */
/* global pin, fit, fitPinned, zoom, step, goTo, goBack, goToStretch, stepMatch */

/** From a command to its enqueue, or the other way. */
function goAcross() {
    const piece = state.pinned;
    if (piece) goTo(piece.row.kind === "queue" ? enqueueOf(piece) : commandOf(piece));
}

function goToCause() {
    const piece = state.pinned;
    if (piece) goTo(lastToEndIn(piece) || waitsOf(piece).flatMap((wait) => wait.piece || [])[0]);
}

function endSearch() {
    state.found = state.marked = undefined;
    frame.focus({ preventScroll: true });
}

function unpin() {
    pin();
    frame.focus({ preventScroll: true });
}

/** @type {Record<string, (isShifted: boolean) => void>} */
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
    "a": () => shift(-0.2),
    "d": () => shift(0.2),
    "0": () => fit(...lod.extent, 0),
    "enter": fitPinned,
    "e": goAcross,
    "b": goToCause,
    "n": (isShifted) => stepMatch(isShifted ? -1 : 1),
    "backspace": goBack,
    "escape": () => state.pinned ? unpin() : endSearch(),
};

/** @type {Record<string, () => void>} */
const BUTTONS = {
    "zoom-all": () => fit(...lod.extent, 0),
    "zoom-work": () => fit(...lod.work, 0.02),
    "zoom-stretch": goToStretch,
    "zoom-in": () => zoom(2),
    "zoom-out": () => zoom(0.5),
    "found-previous": () => stepMatch(-1),
    "found-next": () => stepMatch(1),
    "found-end": endSearch,
    "pin-back": goBack,
    "pin-previous": () => step(0, -1),
    "pin-next": () => step(0, 1),
    "pin-fit": fitPinned,
    "pin-close": unpin,
};

/**
 * Away from the frame, Enter presses a button and the arrows scroll.
 * @param {KeyboardEvent} event
 */
function pressKey(event) {
    const key = event.key.toLowerCase();
    if (!KEYS[key] || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target !== frame && /^(arrow|enter)/.test(key)) return;
    event.preventDefault();
    KEYS[key](event.shiftKey);
    changed();
}

if (rows.length) {
    element("timeline").addEventListener("keydown", pressKey);
    element("zoom-stretch").hidden = !lod.stretches.length;
    for (const [id, action] of Object.entries(BUTTONS))
        element(id).addEventListener("click", () => {
            action();
            changed();
        });
}
