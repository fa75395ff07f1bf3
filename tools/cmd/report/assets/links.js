/* Follows the links of links.h: from tables, findings and logs to the timeline and the sources. */
"use strict";
/* global element, make, makeButton, rows, callAt, matching, goTo, goToSpan, showMatches */
/* global showText, lineOfListing, definitionIn */

/** @param {Piece[]} pieces @returns {Piece=} */
function longestOf(pieces) {
    return pieces.reduce((most, piece) => piece.longest > most.longest ? piece : most, pieces[0]);
}

/**
 * A launch with no device times shows only as its enqueue, and so does one whose enqueue never returned.
 * @param {HTMLElement} origin
 */
function followSlices({ dataset, textContent }) {
    const { name, process } = dataset;
    let pieces = matching(dataset);
    if (name && !pieces.length) pieces = matching({ ...dataset, detail: undefined });
    if ("unfinished" in dataset && !pieces.length)
        pieces = matching({ process, unfinished: "" }).filter(({ kind }) => /Kernel|Task/.test(kind.name));
    if (name && !pieces.length) pieces = matching({ process, kernel: name });
    const first = dataset.from &&
        pieces.find((piece) => piece.row.kind === "queue" && piece.enqueued >= Number(dataset.from));
    showMatches(name || dataset.text || String(textContent), pieces, first || longestOf(pieces));
}

/** @param {HTMLElement} origin */
function followSpan({ dataset }) {
    const [process, from] = [Number(dataset.process), Number(dataset.from)];
    const call = dataset.to ? undefined : callAt(process, from);
    if (call) goTo(call);
    else goToSpan([from, Number(dataset.to || from)], rows.find((row) => row.process === process));
}

/** @param {HTMLElement} origin */
function linkToTimeline(origin) {
    const follow = () => (origin.dataset.from && !origin.dataset.name ? followSpan : followSlices)(origin);
    const link = origin instanceof HTMLAnchorElement ? origin : make("a", "", ...origin.childNodes);
    link.setAttribute("href", "#timeline");
    link.addEventListener("click", (event) => {
        event.preventDefault();
        follow();
    });
    if (link !== origin) origin.append(link);
}

/** @param {HTMLElement} cell */
function linkToDefinition(cell) {
    const listing = element(String(cell.dataset.source));
    if (!listing || !listing.firstChild) return;
    cell.append(" ", makeButton("link source", () => {
        const line = definitionIn(listing, String(cell.dataset.name));
        if (line) showText(line);
    }, "source"));
}

/** @param {HTMLElement} link */
function linkToLine(link) {
    const listing = element(String(link.getAttribute("href")).slice(1));
    if (!listing) link.removeAttribute("href");
    link.addEventListener("click", (event) => {
        const line = listing && lineOfListing(listing, Number(link.dataset.line));
        if (!line) return;
        event.preventDefault();
        showText(line);
    });
}

/** @param {string} selector */
function all(selector) {
    return /** @type {HTMLElement[]} */ (Array.from(document.querySelectorAll(selector)));
}

if (rows.length) all("[data-name], [data-text], [data-from]").forEach(linkToTimeline);
all("[data-source]").forEach(linkToDefinition);
all("[data-line]").forEach(linkToLine);
