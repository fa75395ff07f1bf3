/* Paints the timeline. */
"use strict";
/* global lod, rows, indexAt, SHADE_FAILED, frame, canvas, AXIS_HEIGHT, HEADING_HEIGHT, view, layOut, xOf */
/* global formatInstant, formatBytes, commandOf, waitsOf, state, onChange, shorten */

/** @typedef {CanvasRenderingContext2D} Pen */

const PALE_SHADES = [11, 12]; // which take the page's own colour of text
const PADDING = 5;
const NARROWEST_BOX = 2;
const DIMMED = 0.35;

/** @type {Map<string, string>} */
const colours = new Map();

/** @param {string} name */
function colour(name) {
    if (!colours.has(name))
        colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
    return String(colours.get(name));
}

/** @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} room */
function writeWithin(pen, text, x, y, room) {
    const width = pen.measureText(text).width;
    const fitting = width <= room ? text : shorten(text, Math.floor((text.length * room) / width) - 1);
    pen.fillText(fitting, x, y, room);
}

/** @param {number} time */
function xWithin(time) {
    return Math.min(Math.max(xOf(time), view.left), view.left + view.width);
}

/**
 * A box as high as it is busy.
 * @param {Pen} pen @param {Row} row @param {number[]} box
 */
function fillBusy(pen, row, [x, width, share, shade]) {
    const full = row.bottom - row.plotTop - 2 * PADDING;
    const height = Math.round(full * (0.25 + 0.75 * Math.min(share, 1)));
    pen.fillStyle = colour(`shade-${shade}`);
    pen.fillRect(x, row.bottom - PADDING - height, width, height);
}

/** @param {Piece} piece */
function densityOf(piece) {
    return piece.total / Math.max(piece.end - piece.start, 1);
}

/** @param {Pen} pen @param {Piece} piece @param {number} left @param {number} width */
function drawBox(pen, piece, left, width) {
    const { row, kind } = piece;
    fillBusy(pen, row, [left, width > 4 ? width - 0.75 : width, densityOf(piece), kind.shade]);
    if (piece.count > 1 || width < 36) return;
    pen.fillStyle = colour(pen.globalAlpha < 1 || PALE_SHADES.includes(kind.shade) ? "text" : "card");
    writeWithin(pen, kind.name, left + 5, (row.plotTop + row.bottom) / 2, width - 10);
}

/**
 * What is too narrow for a box adds up in its pixel column.
 * @param {Pen} pen @param {Row} row @param {Piece[]} pieces @param {number} least share of a column
 */
function drawPieces(pen, row, pieces, least) {
    /** @type {number[][]} for each column, the share of it that each shade fills */
    const columns = [];
    for (const piece of pieces) {
        const [left, right] = [xWithin(piece.start), xWithin(piece.end)];
        if (right - left >= NARROWEST_BOX) {
            drawBox(pen, piece, left, right - left);
            continue;
        }
        for (let x = Math.floor(left); x <= right; x++) {
            const shares = columns[x] || (columns[x] = []);
            const covered = Math.min(right, x + 1) - Math.max(left, x);
            shares[piece.kind.shade] = (shares[piece.kind.shade] || 0) + covered * densityOf(piece);
        }
    }
    columns.forEach((shares, x) => {
        const busy = shares.reduce((sum, share) => sum + share);
        const most = shares.reduce((a, b) => Math.max(a, b));
        fillBusy(pen, row, [x, 1, Math.max(busy, least), shares.indexOf(most)]);
    });
}

/** @param {Pen} pen @param {Row} row */
function drawSlices(pen, row) {
    const { found } = state;
    const shown = row.pieces
        .slice(indexAt(row.pieces, "reach", view.from), indexAt(row.pieces, "start", view.to + 1))
        .filter((piece) => piece.end >= view.from);
    const dims = found && found.pieces.length;
    pen.globalAlpha = dims ? DIMMED : 1;
    drawPieces(pen, row, shown, 0);
    pen.globalAlpha = 1;
    if (dims) drawPieces(pen, row, shown.filter((piece) => found.has.has(piece)), 0.6);
    pen.fillStyle = colour(`shade-${SHADE_FAILED}`);
    const failures = shown.filter((piece) => piece.failed || piece.kind.shade === SHADE_FAILED);
    new Set(failures.map((piece) => Math.floor(xWithin(piece.start))))
        .forEach((x) => pen.fillRect(x - 1, row.plotTop + 2, 2, row.bottom - row.plotTop - 2 - PADDING));
}

/** @param {Pen} pen @param {Row} row */
function drawMemory(pen, row) {
    const floor = row.bottom - PADDING;
    const yOf = (/** @type {number} */ bytes) => floor - (bytes / row.peak) * (floor - row.plotTop - PADDING);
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
function drawName(pen, row) {
    const peak = row.kind === "memory" ? `peak ${formatBytes(row.peak)}` : "";
    const middle = (row.top + row.bottom) / 2;
    pen.fillStyle = colour(view.isNarrow ? "faint" : "text");
    if (view.isNarrow) {
        writeWithin(pen, peak ? `${row.name}, ${peak}` : row.name, view.left, row.top + 11, view.width);
        return;
    }
    writeWithin(pen, row.name, 12, peak ? middle - 8 : middle, view.left - 20);
    pen.fillStyle = colour("faint");
    writeWithin(pen, peak, 12, middle + 9, view.left - 20);
}

/** @param {Pen} pen @param {Row} row */
function drawRow(pen, row) {
    pen.fillStyle = colour("line");
    pen.fillRect(0, row.top, frame.clientWidth, 1);
    if (row.heading) {
        pen.fillStyle = colour("page");
        pen.fillRect(0, row.top - HEADING_HEIGHT, frame.clientWidth, HEADING_HEIGHT);
        pen.fillStyle = colour("text");
        writeWithin(pen, row.heading, Math.min(view.left, 12), row.top - HEADING_HEIGHT / 2, view.width);
    }
    drawName(pen, row);
    (row.kind === "memory" ? drawMemory : drawSlices)(pen, row);
}

/** @returns {{x: number, text: string}[]} */
function ticks() {
    const least = ((view.to - view.from) / view.width) * (view.isNarrow ? 85 : 110);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= least) || 10);
    const first = Math.ceil(view.from / step);
    return Array.from({ length: Math.floor(view.to / step) - first + 1 }, (_, i) => (first + i) * step)
        .map((time) => ({ x: Math.round(xOf(time)), text: formatInstant(time, step) }));
}

/** @param {Pen} pen @param {Piece} piece */
function outline(pen, { row, start, end }) {
    if (end < view.from || start > view.to) return;
    pen.strokeRect(xWithin(start) - 1.5, row.plotTop + PADDING - 1.5, xWithin(end) - xWithin(start) + 3,
        row.bottom - row.plotTop - 2 * PADDING + 3);
}

/**
 * A line that leads to a command's start.
 * @param {Pen} pen @param {Row} row @param {number} time @param {Piece} command
 */
function drawCause(pen, row, time, command) {
    if (command.longestStart < view.from || time > view.to) return;
    const [x, y] = [xWithin(time), row.bottom - PADDING];
    const [toX, toY] = [xWithin(command.longestStart), (command.row.plotTop + command.row.bottom) / 2];
    pen.beginPath();
    pen.moveTo(x, y);
    pen.bezierCurveTo(x, (y + toY) / 2, toX - Math.min(toX - x, 12), toY, toX, toY);
    pen.stroke();
    if (time >= view.from) pen.fillRect(x - 2, y - 2, 4, 4);
}

/** @param {Pen} pen @param {Piece} piece @param {boolean} isPinned */
function drawChoice(pen, piece, isPinned) {
    const command = piece.row.kind === "queue" ? piece : commandOf(piece);
    pen.strokeStyle = pen.fillStyle = colour("accent");
    for (const wait of isPinned && command ? waitsOf(command) : [])
        if (wait.piece && command) drawCause(pen, wait.piece.row, wait.end || wait.piece.end, command);
    pen.strokeStyle = pen.fillStyle = colour(isPinned ? "text" : "faint");
    if (command && command.kind.thread >= 0)
        drawCause(pen, rows[command.kind.thread], command.enqueued, command);
    pen.lineWidth = isPinned ? 2 : 1;
    outline(pen, piece);
    pen.lineWidth = 1;
}

/** @param {Pen} pen @param {Span} span @param {number} top @param {number} height */
function fillSpan(pen, [from, to], top, height) {
    if (to >= view.from && from <= view.to)
        pen.fillRect(xWithin(from) - 1, top, xWithin(to) - xWithin(from) + 2, height);
}

function draw() {
    layOut();
    const [width, height, top] = [frame.clientWidth, frame.clientHeight, frame.scrollTop];
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    const marks = ticks();
    pen.fillStyle = colour("marked");
    if (state.marked) fillSpan(pen, state.marked, 0, height);
    pen.fillStyle = colour("line");
    marks.forEach((mark) => pen.fillRect(mark.x, 0, 1, height));
    pen.translate(0, -top);
    rows.filter((row) => row.bottom > top && row.top < top + height + HEADING_HEIGHT)
        .forEach((row) => drawRow(pen, row));
    if (state.hovered && state.hovered !== state.pinned) drawChoice(pen, state.hovered, false);
    if (state.pinned) drawChoice(pen, state.pinned, true);

    pen.fillStyle = colour("card");
    pen.fillRect(0, top, width, AXIS_HEIGHT);
    pen.fillStyle = colour("faint");
    marks.filter((mark) => mark.x + pen.measureText(mark.text).width < width - 4)
        .forEach((mark) => pen.fillText(mark.text, mark.x, top + AXIS_HEIGHT / 2 + 1));
    pen.fillStyle = colour("accent");
    lod.stretches.forEach((stretch) => fillSpan(pen, stretch, top + AXIS_HEIGHT - 3, 3));
}

let isDrawPending = false;

function redraw() {
    if (isDrawPending) return;
    isDrawPending = true;
    requestAnimationFrame(() => {
        isDrawPending = false;
        draw();
    });
}

if (rows.length) {
    onChange(redraw);
    frame.addEventListener("scroll", redraw);
    window.addEventListener("resize", redraw);
    window.addEventListener("theme", () => {
        colours.clear();
        redraw();
    });
    draw();
}
