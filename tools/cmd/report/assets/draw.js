/* Paints the timeline. */
"use strict";
/* global AXIS_HEIGHT, HEADING_HEIGHT, rows, view, xOf, indexAt, formatInstant, formatBytes */
/* exported draw */

/** @typedef {CanvasRenderingContext2D} Pen */

const SHADE_FAILED = 13;
const PALE_SHADES = [11, 12]; // which take the page's own colour of text
const PADDING = 5;
const NARROWEST_BOX = 2;

/** @type {Map<string, string>} */
const colours = new Map();
window.addEventListener("theme", () => colours.clear());

/** @param {string} name */
function colour(name) {
    if (!colours.has(name))
        colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
    return String(colours.get(name));
}

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} room */
function writeWithin(pen, text, x, y, room) {
    const width = pen.measureText(text).width;
    const fitting = Math.floor((text.length * room) / width) - 2;
    if (width <= room) pen.fillText(text, x, y);
    else if (fitting > 5) pen.fillText(`${text.slice(0, fitting)}…`, x, y, room);
}

/**
 * The piece's left and right within the plot.
 * @param {Piece} piece
 */
function edgesOf(piece) {
    const left = Math.min(Math.max(xOf(piece.start), view.left), view.left + view.width - 1);
    return [left, Math.max(Math.min(xOf(piece.end), view.left + view.width), left)];
}

/**
 * A box as high as it is busy.
 * @param {Pen} pen @param {Row} row @param {number[]} box
 */
function fillBusy(pen, row, [x, width, share, shade]) {
    const full = row.height - 2 * PADDING;
    const height = Math.round(full * (0.25 + 0.75 * Math.min(share, 1)));
    pen.fillStyle = colour(`shade-${shade}`);
    pen.fillRect(x, row.top + PADDING + full - height, width, height);
}

/** @param {Pen} pen @param {Row} row @param {Piece} piece */
function drawBox(pen, row, piece) {
    const [left, right] = edgesOf(piece);
    const width = right - left;
    fillBusy(pen, row, [left, width > 4 ? width - 0.75 : width,
        piece.total / Math.max(piece.end - piece.start, 1), piece.shade]);
    if (piece.count > 1 || width < 36) return;
    pen.fillStyle = colour(PALE_SHADES.includes(piece.shade) ? "text" : "card");
    writeWithin(pen, piece.name, left + 5, row.top + row.height / 2, width - 10);
}

/**
 * What is too narrow for a box adds up in its pixel column.
 * @param {Pen} pen @param {Row} row
 */
function drawSlices(pen, row) {
    /** @type {number[][]} for each column, the share of it that each shade fills */
    const columns = [];
    const failures = new Set();
    const last = indexAt(row.pieces, "start", view.to + 1);
    for (let i = indexAt(row.pieces, "reach", view.from); i < last; i++) {
        const piece = row.pieces[i];
        if (piece.end < view.from) continue;
        const edges = edgesOf(piece);
        const [left, right] = [edges[0] - view.left, edges[1] - view.left];
        if (piece.failed || piece.shade === SHADE_FAILED) failures.add(Math.floor(left));
        if (right - left >= NARROWEST_BOX) {
            drawBox(pen, row, piece);
            continue;
        }
        const density = piece.total / Math.max(piece.end - piece.start, 1);
        for (let x = Math.floor(left); x <= right; x++) {
            const shares = columns[x] || (columns[x] = []);
            const covered = Math.min(right, x + 1) - Math.max(left, x);
            shares[piece.shade] = (shares[piece.shade] || 0) + covered * density;
        }
    }
    columns.forEach((shares, x) => {
        const busy = shares.reduce((sum, share) => sum + share);
        const most = shares.reduce((a, b) => Math.max(a, b));
        fillBusy(pen, row, [view.left + x, 1, busy, shares.indexOf(most)]);
    });
    pen.fillStyle = colour(`shade-${SHADE_FAILED}`);
    failures.forEach((x) => pen.fillRect(view.left + x - 1, row.top + 1, 3, 3));
}

/** @param {Pen} pen @param {Row} row */
function drawMemory(pen, row) {
    const floor = row.top + row.height - PADDING;
    const yOf = (/** @type {number} */ bytes) =>
        floor - (bytes / row.peak) * (row.height - 2 * PADDING);
    const first = indexAt(row.pieces, "start", view.from);
    let held = first ? row.pieces[first - 1].total : 0;
    const tops = new Float64Array(Math.ceil(view.width));
    for (let x = 0, i = first; x < tops.length; x++) {
        tops[x] = held;
        for (; i < row.pieces.length && xOf(row.pieces[i].start) < view.left + x + 1; i++) {
            tops[x] = Math.max(tops[x], row.pieces[i].longest);
            held = row.pieces[i].total;
        }
    }
    pen.beginPath();
    tops.forEach((bytes, x) => pen.lineTo(view.left + x + 0.5, yOf(bytes)));
    pen.strokeStyle = pen.fillStyle = colour("shade-1");
    pen.stroke();
    pen.lineTo(view.left + view.width, floor);
    pen.lineTo(view.left, floor);
    pen.globalAlpha = 0.18;
    pen.fill();
    pen.globalAlpha = 1;
}

/** @param {Pen} pen @param {Row} row */
function drawRow(pen, row) {
    const middle = row.top + row.height / 2;
    pen.fillStyle = colour("line");
    pen.fillRect(0, row.top, view.left + view.width + 12, 1);
    if (row.heading) {
        pen.fillStyle = colour("page");
        pen.fillRect(0, row.top - HEADING_HEIGHT, view.left + view.width + 12, HEADING_HEIGHT);
    }
    pen.fillStyle = colour("text");
    writeWithin(pen, row.heading, 12, row.top - HEADING_HEIGHT / 2, view.width);
    writeWithin(pen, row.name, 12, row.kind === "memory" ? middle - 8 : middle, view.left - 20);
    if (row.kind !== "memory") {
        drawSlices(pen, row);
        return;
    }
    pen.fillStyle = colour("faint");
    writeWithin(pen, `peak ${formatBytes(row.peak)}`, 12, middle + 9, view.left - 20);
    drawMemory(pen, row);
}

/** @returns {{x: number, text: string}[]} */
function ticks() {
    const least = ((view.to - view.from) / view.width) * 110;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= least) || 10);
    const first = Math.ceil(view.from / step);
    return Array.from({ length: Math.floor(view.to / step) - first + 1 }, (_, i) => (first + i) * step)
        .map((time) => ({ x: Math.round(xOf(time)), text: formatInstant(time, step) }));
}

/**
 * An outline, and a line from a command's enqueue.
 * @param {Pen} pen @param {Place} place
 */
function drawChoice(pen, place) {
    const row = rows[place.row];
    const piece = row.pieces[place.index];
    const [left, right] = edgesOf(piece);
    if (piece.end < view.from || piece.start > view.to) return;
    pen.strokeStyle = pen.fillStyle = colour("text");
    pen.strokeRect(left - 1, row.top + PADDING - 1, right - left + 2, row.height - 2 * PADDING + 2);
    if (!piece.enqueue) return;
    const thread = rows[piece.enqueue.row];
    const [x, y] = [Math.max(xOf(piece.enqueue.time), view.left), thread.top + thread.height - PADDING];
    pen.beginPath();
    pen.moveTo(x, y);
    pen.bezierCurveTo(x, row.top, left, y, left, row.top + PADDING);
    pen.stroke();
    if (x > view.left) pen.fillRect(x - 2, y - 2, 4, 4);
}

/** @param {HTMLCanvasElement} canvas @param {HTMLElement} frame @param {Place=} chosen */
function draw(canvas, frame, chosen) {
    const last = rows[rows.length - 1];
    // The canvas covers only what the frame shows, and stays in place while its parent scrolls.
    /** @type {HTMLElement} */ (canvas.parentElement).style.height = `${last.top + last.height}px`;
    const [width, height] = [frame.clientWidth, frame.clientHeight];
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    view.left = Math.min(200, Math.round(width / 4));
    view.width = Math.max(width - view.left - 12, 1);

    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    const marks = ticks();
    pen.fillStyle = colour("line");
    marks.forEach((mark) => pen.fillRect(mark.x, 0, 1, height));
    const [top, bottom] = [frame.scrollTop, frame.scrollTop + height + HEADING_HEIGHT];
    pen.translate(0, -top);
    rows.filter((row) => row.top + row.height > top && row.top < bottom)
        .forEach((row) => drawRow(pen, row));
    if (chosen) drawChoice(pen, chosen);

    pen.fillStyle = colour("card");
    pen.fillRect(0, top, width, AXIS_HEIGHT);
    pen.fillStyle = colour("faint");
    marks.filter((mark) => mark.x + pen.measureText(mark.text).width < width - 4)
        .forEach((mark) => pen.fillText(mark.text, mark.x, top + AXIS_HEIGHT / 2 + 1));
}
