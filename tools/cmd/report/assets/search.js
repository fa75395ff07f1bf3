/* The search box: it looks through the timeline's slices, and through all the page's text. */
"use strict";
/* global element, make, makeButton, rows, lacksLists, formatCount, matching, patternOf */
/* global showMatches, clearHighlight, showText */

const MOST_NAMES = 6;
const MOST_IN_A_SECTION = 8;
const SNIPPET_BEFORE = 24;
const SNIPPET_AFTER = 80;

const query = /** @type {HTMLInputElement} */ (element("query"));
const results = element("results");

/** @param {() => void} action @param {(Node | string)[]} content */
function result(action, ...content) {
    return makeButton("", () => {
        results.hidden = true;
        action();
    }, ...content);
}

/** @param {string} title @param {HTMLElement[]} shown @param {number} more */
function group(title, shown, more) {
    const rest = more > 0 ? [make("p", "faint", `and ${formatCount(more)} more`)] : [];
    return shown.length ? [make("h3", "", title), ...shown, ...rest] : [];
}

/** @param {string} title @param {Piece[]} pieces */
function slicesResult(title, pieces) {
    return result(() => showMatches(title, pieces),
        make("span", "", title), make("b", "", formatCount(pieces.length)));
}

/**
 * Those that have the text in their own name come first.
 * @param {string} text
 */
function timelineResults(text) {
    const pieces = matching({ text });
    /** @type {Map<string, Piece[]>} */
    const byName = new Map(pieces.map((piece) => [piece.kind.name, []]));
    pieces.forEach((piece) => /** @type {Piece[]} */ (byName.get(piece.kind.name)).push(piece));
    const rank = (/** @type {string} */ name) => Number(name.toLowerCase().includes(text.toLowerCase()));
    const names = [...byName].sort((a, b) => rank(b[0]) - rank(a[0]) || b[1].length - a[1].length);
    const shown = names.slice(0, MOST_NAMES).map(([name, own]) => slicesResult(name, own));
    if (names.length > 1)
        shown.splice(rank(names[0][0]) ? shown.length : 0, 0, slicesResult(`All with “${text}”`, pieces));
    const isWhole = rows.every((row) => row.pieces.every((piece) => piece.count === 1 && !lacksLists(piece)));
    const title = isWhole ? "Timeline" : "Timeline, without what is merged or left out";
    return group(title, shown, names.length - MOST_NAMES);
}

/** @param {Text} node @param {number} start @param {number} end */
function textResult(node, start, end) {
    const before = node.data.slice(Math.max(start - SNIPPET_BEFORE, 0), start).replace(/^[^]*\n/, "");
    const after = node.data.slice(end, end + SNIPPET_AFTER).replace(/\n[^]*/, "");
    return result(() => showText(node, start, end),
        make("span", "", before.trimStart(), make("mark", "", node.data.slice(start, end)), after));
}

/** @param {Element} section @param {RegExp} pattern */
function sectionResults(section, pattern) {
    const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
    const shown = [];
    let count = 0;
    while (walker.nextNode()) {
        const node = /** @type {Text} */ (walker.currentNode);
        if (node.parentNode instanceof SVGElement) continue;
        for (let match; (match = pattern.exec(node.data));)
            if (count++ < MOST_IN_A_SECTION) shown.push(textResult(node, match.index, pattern.lastIndex));
    }
    return group(String(section.getAttribute("aria-label")), shown, count - shown.length);
}

function search() {
    const text = query.value.trim();
    results.hidden = !text;
    if (!text) return;
    clearHighlight();
    const pattern = new RegExp(patternOf(text), "gi");
    const sections = Array.from(document.querySelectorAll("main > section:not(#timeline)"));
    const found = [...timelineResults(text), ...sections.flatMap((each) => sectionResults(each, pattern))];
    results.replaceChildren(...found.length ? found : [make("p", "faint", "Nothing matches.")]);
}

/** @param {KeyboardEvent} event */
function pressSearchKey(event) {
    const stops = [query, ...Array.from(results.hidden ? [] : results.querySelectorAll("button"))];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "Escape") {
        query.focus();
        results.hidden = true;
    } else if (event.key === "Enter" && at === 0) {
        search();
        const first = results.hidden ? null : results.querySelector("button");
        if (first) first.click();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
        stops[(at + (event.key === "ArrowDown" ? 1 : stops.length - 1)) % stops.length].focus();
    } else {
        return;
    }
    event.preventDefault();
}

element("search").hidden = false;
element("search").addEventListener("keydown", pressSearchKey);
query.addEventListener("input", search);
query.addEventListener("focus", search);
for (const type of ["pointerdown", "focusin"])
    document.addEventListener(type, (event) => {
        if (!element("search").contains(/** @type {Node} */ (event.target))) results.hidden = true;
    });
document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === query || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    query.select();
    query.focus();
});
