/* All that is known of the pinned piece, with the ways on from it. */
"use strict";
/* global element, make, makeButton, lod, rows, kinds, linesOf, lacksLists, LEFT_OUT, WAITS_UNKNOWN */
/* global formatTime, formatInstant, formatCount, describe, state, onChange, matching */
/* global callAt, enqueueOf, commandOf, waitsOf, lastToEndIn, goTo, goToStretch, showMatches */

/** @typedef {(Node | string)[]} Content */

/**
 * Each object's name in it leads to the slices that have that object too.
 * @param {string} text @returns {Content}
 */
function withObjectLinks(text) {
    return text.split(/\b([a-z_]+#\d+)/).map((part, i) => i % 2 ? objectLink(part) : part);
}

/** @param {string} name */
function objectLink(name) {
    return makeButton("link", () => {
        const { pinned } = state;
        const pieces = matching({ text: name, process: pinned && String(pinned.row.process) });
        showMatches(name, pieces, pieces.find((piece) => piece === pinned));
    }, name);
}

/** @param {Piece} piece */
function pieceLink(piece, name = piece.kind.name) {
    return makeButton("link", () => goTo(piece), name);
}

/** @param {Content} content */
function remark(...content) {
    return make("p", "faint", ...content);
}

/**
 * The options that give a stretch around the piece in full.
 * @param {Piece} piece
 */
function closerCommand(piece) {
    const from = piece.row.kind === "queue" ? Math.min(piece.start, piece.enqueued) : piece.start;
    const options = `--from ${Math.floor(from / 1000)}us --to ${Math.ceil(piece.end / 1000) + 1}us`;
    return make("code", "", `ocltrace report ${options}`);
}

/** @param {Piece} piece @param {number} list @returns {Content} */
function pairs(piece, list) {
    if (list === LEFT_OUT) return [remark("Left out to keep the page small. Try ", closerCommand(piece))];
    const cells = linesOf(list).flatMap((line) => {
        const [key, ...value] = line.split("=");
        return [make("dt", "", key), make("dd", "", ...withObjectLinks(value.join("=")))];
    });
    return cells.length ? [make("dl", "", ...cells)] : [];
}

/** @param {Piece} command @param {Wait} wait */
function waitLine(command, { name, number, enqueued, piece, end }) {
    if (!name) return make("p", "", "the user event ", objectLink(`event#${number}`));
    const where = ` on queue#${number}`;
    const pause = command.longestStart - end;
    if (piece && end && pause >= 0 && command.longest)
        return make("p", "", pieceLink(piece), `${where}, which ended ${formatTime(pause)} before`);
    if (piece) return make("p", "", pieceLink(piece), where);
    const call = callAt(command.row.process, enqueued);
    return make("p", "", `Perhaps ${name}${where}`,
        make("span", "faint", ", which is merged or has no times"),
        ...call ? [" (", pieceLink(call, "its enqueue"), ")"] : []);
}

/** @param {Piece} command @returns {Content} */
function waits(command) {
    const { moreWaits } = command.kind;
    if (moreWaits === WAITS_UNKNOWN) return [remark("Left out: too many commands were in flight.")];
    const lines = waitsOf(command).map((wait) => waitLine(command, wait));
    if (moreWaits) lines.push(remark(`and ${formatCount(moreWaits)} more`));
    return lines.length ? lines : [remark("No other command.")];
}

/** @param {Piece} command @returns {Content} */
function enqueue(command) {
    const call = enqueueOf(command);
    const when = command.longest
        ? `${formatTime(Math.max(command.longestStart - command.enqueued, 0))} before it started`
        : `at ${formatInstant(command.enqueued)}`;
    if (!call) return [make("p", "", when)];
    const name = call.count > 1 ? `one of ${formatCount(call.count)} merged calls` : call.kind.name;
    return [make("p", "", pieceLink(call, name), ` in ${call.row.name}, ${when}`)];
}

/** @param {Piece} piece @returns {Content} */
function site(piece) {
    const frames = linesOf(piece.kind.site).map((line) => line.trim());
    if (frames.length) return [make("p", "frames", frames.join("\n"))];
    if (piece.kind.site) return pairs(piece, LEFT_OUT);
    return piece.row.kind === "queue" && !kinds.some((kind) => kind.site)
        ? [remark("Record with ", make("code", "", "ocltrace run --stacks"), " to see it.")] : [];
}

/** @param {Piece} piece @returns {Content} */
function mergedNote(piece) {
    const subject = piece.row.kind === "queue" ? "Below is the longest of them. " : "";
    const stretch = lod.stretches.length
        ? [", or go to an ", makeButton("link", goToStretch, "exact stretch")] : [];
    return [make("p", "faint merged",
        `${subject}For each of them, run `, closerCommand(piece), ...stretch, ".")];
}

/** @param {[string, Content][]} parts */
function column(...parts) {
    const content = parts.flatMap(([title, each]) => each.length ? [make("h3", "", title), ...each] : []);
    return content.length ? [make("div", "", ...content)] : [];
}

/** @param {Piece=} piece @returns {Content} */
function linkIfAny(piece) {
    return piece ? [make("p", "", pieceLink(piece), ` on ${piece.row.name}`)] : [];
}

/** @param {Piece} piece @returns {Content} */
function bodyOf(piece) {
    if (piece.row.kind === "memory") return [];
    const isCommand = piece.row.kind === "queue";
    const details = pairs(piece, piece.kind.details);
    const given = pairs(piece, piece.given);
    const [own, last] = [commandOf(piece), lastToEndIn(piece)];
    return [
        ...piece.count > 1 ? mergedNote(piece) : [],
        ...isCommand
            ? column(["Enqueued by", enqueue(piece)], ["Waited for", waits(piece)])
            : column(["Its command", linkIfAny(own)],
                ["The last to end while it waited", last === own ? [] : linkIfAny(last)],
                ["Arguments", details]),
        ...column([isCommand ? "Arguments" : `Arguments of ${piece.kind.kernel || "the kernel"}`, given]),
        ...column(["Call site", site(piece)], ["Details", isCommand ? details : []]),
    ];
}

/** @type {Piece=} */
let inPanel;

function updatePanel() {
    const piece = state.pinned;
    element("pin").hidden = !piece;
    element("pin-back").hidden = !state.trail.length;
    if (piece === inPanel) return;
    inPanel = piece;
    const [title, ...lines] = piece ? describe(piece) : [""];
    element("pin-title").replaceChildren(make("b", "", title), " ", make("span", "faint", lines.join(" · ")));
    element("pin-body").replaceChildren(...piece ? bodyOf(piece) : []);
    element("pin-body").scrollTop = 0;
}

function updateFound() {
    const { found, pinned } = state;
    element("found").hidden = !found;
    if (!found) return;
    const index = pinned ? found.pieces.indexOf(pinned) : -1;
    const place = index < 0 ? "" : `${formatCount(index + 1)} of `;
    const count = found.pieces.length ? place + formatCount(found.pieces.length) : "none";
    element("found-text").replaceChildren(make("span", "", found.title), make("b", "", count));
}

function tellOfLeftOut() {
    const count = rows.flatMap((row) => row.pieces).filter(lacksLists).length;
    element("left-out").hidden = !count;
    element("left-out").textContent =
        `Left out to keep the page small: the arguments or the call sites of ${formatCount(count)} slices.`;
}

if (rows.length) {
    onChange(updatePanel);
    onChange(updateFound);
    tellOfLeftOut();
}
