/* The timeline's answers to a mouse and to fingers. */
"use strict";
/* global element, rows, frame, canvas, AXIS_HEIGHT, view, zoomAt, shift, timeAt, describe, pieceNear */
/* global state, changed, pin, uncover */

const REACH_PIXELS = { mouse: 4, touch: 16 };
const DRAG_PIXELS = 5; // a shorter move is a click
const TIP_MARGIN = 8;

/** @type {Map<number, number>} the x of each pointer that is down */
const pressed = new Map();
let travelled = 0;

/** @param {MouseEvent} event */
function xIn(event) {
    return event.clientX - canvas.getBoundingClientRect().left;
}

/** @param {PointerEvent} event @returns {Piece=} */
function pieceUnder(event) {
    const [x, y] = [xIn(event), event.clientY - canvas.getBoundingClientRect().top];
    const row = rows.find((each) => y + frame.scrollTop >= each.top && y + frame.scrollTop < each.bottom);
    const reach = event.pointerType === "mouse" ? REACH_PIXELS.mouse : REACH_PIXELS.touch;
    if (!row || y < AXIS_HEIGHT || x < view.left - reach) return undefined;
    return pieceNear(row, timeAt(x), timeAt(x + reach) - timeAt(x));
}

/**
 * The tip lies below the pointer, or above it where the window ends.
 * @param {Piece=} piece @param {MouseEvent=} event
 */
function hover(piece, event) {
    const tip = element("tip");
    state.hovered = piece;
    tip.textContent = piece ? describe(piece).join("\n") : "";
    if (event) {
        const [x, y] = [event.clientX + TIP_MARGIN, event.clientY + 3 * TIP_MARGIN];
        const fitsBelow = y + tip.offsetHeight + TIP_MARGIN <= innerHeight;
        const right = document.documentElement.clientWidth - tip.offsetWidth - TIP_MARGIN;
        tip.style.left = `${Math.max(Math.min(x, right), 0)}px`;
        tip.style.top = `${fitsBelow ? y : Math.max(event.clientY - tip.offsetHeight - 2 * TIP_MARGIN, 0)}px`;
    }
    changed();
}

/**
 * One pointer drags. With two, the instant under the other one stays where it is.
 * @param {PointerEvent} event @param {number} before
 */
function drag(event, before) {
    const x = xIn(event);
    const other = [...pressed].find(([id]) => id !== event.pointerId);
    travelled += other ? DRAG_PIXELS : Math.abs(x - before);
    pressed.set(event.pointerId, x);
    if (travelled < DRAG_PIXELS) return;
    const apart = (/** @type {number} */ a, /** @type {number} */ b) => Math.max(Math.abs(a - b), 20);
    if (other) zoomAt(timeAt(other[1]), apart(x, other[1]) / apart(before, other[1]));
    else shift((before - x) / view.width);
    hover();
}

/** @param {PointerEvent} event */
function release(event) {
    if (!pressed.delete(event.pointerId) || travelled >= DRAG_PIXELS || event.type !== "pointerup") return;
    const piece = pieceUnder(event);
    const time = timeAt(xIn(event));
    hover();
    pin(piece, piece && Math.min(Math.max(time, piece.start), piece.end));
    if (piece) uncover(piece.row);
}

/**
 * A plain wheel still scrolls the page.
 * @param {WheelEvent} event
 */
function turnWheel(event) {
    if (event.ctrlKey || event.metaKey)
        zoomAt(timeAt(xIn(event)), 2 ** Math.min(Math.max(-event.deltaY / 40, -1), 1));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) shift(event.deltaX / view.width);
    else return;
    event.preventDefault();
    hover();
}

if (rows.length) {
    canvas.addEventListener("pointerdown", (event) => {
        if (event.button) return;
        canvas.setPointerCapture(event.pointerId);
        travelled = pressed.size ? DRAG_PIXELS : 0;
        pressed.set(event.pointerId, xIn(event));
    });
    canvas.addEventListener("pointermove", (event) => {
        const before = pressed.get(event.pointerId);
        if (before === undefined) hover(pieceUnder(event), event);
        else drag(event, before);
    });
    canvas.addEventListener("pointerup", release);
    canvas.addEventListener("pointercancel", release);
    canvas.addEventListener("pointerleave", () => hover());
    canvas.addEventListener("wheel", turnWheel, { passive: false });
    canvas.addEventListener("dblclick", (event) => {
        zoomAt(timeAt(xIn(event)), event.shiftKey ? 0.25 : 4);
        hover();
    });
    window.addEventListener("scroll", () => state.hovered && hover());
}
