/* Shows a place in the page's text, such as a line of a source. */
"use strict";
/* global make */
/* exported clearHighlight, showText, lineOfListing, definitionIn */

/** @type {HTMLElement=} */
let highlight;

function clearHighlight() {
    const parent = highlight && highlight.parentNode;
    if (highlight) highlight.replaceWith(...highlight.childNodes);
    if (parent) parent.normalize();
    highlight = undefined;
}

/**
 * Marks it, opens what hides it, and scrolls there.
 * @param {Text} node @param {number} start @param {number} end
 */
function showText(node, start = 0, end = node.data.trimEnd().length) {
    const range = document.createRange();
    range.setStart(node, start);
    range.setEnd(node, end);
    clearHighlight();
    highlight = make("mark", "");
    range.surroundContents(highlight);
    const details = highlight.closest("details");
    if (details && !highlight.closest("summary")) details.open = true;
    highlight.tabIndex = -1;
    highlight.scrollIntoView({ block: "center" });
    highlight.focus({ preventScroll: true });
}

/**
 * Each line's text, by its number. A line follows an <i>, which has the number where some are missing.
 * @param {Element} listing
 */
function linesIn(listing) {
    clearHighlight();
    return new Map(Array.from(listing.querySelectorAll("i"), (mark, i) =>
        [Number(mark.dataset.number || i + 1), /** @type {Text} */ (mark.nextSibling)]));
}

/** @param {Element} listing @param {number} number @returns {Text=} */
function lineOfListing(listing, number) {
    return linesIn(listing).get(number);
}

/**
 * The line that defines a kernel, or else the first that names it.
 * @param {Element} listing @param {string} kernel @returns {Text=}
 */
function definitionIn(listing, kernel) {
    const name = kernel.replace(/\W/g, "\\$&");
    const lines = [...linesIn(listing).values()];
    return [`\\bvoid\\s+${name}\\s*\\(`, `\\b${name}\\s*\\(`, `\\b${name}\\b`, ""]
        .map((pattern) => new RegExp(pattern))
        .flatMap((pattern) => lines.find((line) => pattern.test(line.data)) || [])[0];
}
