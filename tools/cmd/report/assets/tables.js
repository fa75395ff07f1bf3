/* Sorts a table by the column whose title is pressed. */
"use strict";

/** @type {Record<string, number>} */
const UNIT_SIZES = {
    us: 1e3, ms: 1e6, s: 1e9, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40,
    kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12,
};

/**
 * A table that was made for a terminal has only the words of its numbers.
 * @param {HTMLElement} cell
 */
function numberIn(cell) {
    if (cell.dataset.value) return Number(cell.dataset.value);
    const parts = /(\d[\d.]*) ?([A-Za-z]*)/.exec(String(cell.textContent).replace(/,/g, ""));
    return parts ? Number(parts[1]) * (UNIT_SIZES[parts[2]] || 1) : -1;
}

/**
 * Numbers sort downwards at first, and text upwards.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} title
 */
function sortTable(table, title) {
    const isNumber = title.classList.contains("number");
    const before = title.getAttribute("aria-sort");
    const descends = before ? before === "ascending" : isNumber;
    table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
    title.setAttribute("aria-sort", descends ? "descending" : "ascending");

    const collator = new Intl.Collator("en", { numeric: true });
    const lines = Array.from(table.tBodies[0].rows).sort((first, second) => {
        const [a, b] = [first.cells[title.cellIndex], second.cells[title.cellIndex]];
        const order = isNumber
            ? numberIn(a) - numberIn(b)
            : collator.compare(String(a.textContent), String(b.textContent));
        return descends ? -order : order;
    });
    table.tBodies[0].append(...lines);
}

document.querySelectorAll("table").forEach((table) =>
    table.querySelectorAll("th").forEach((title) =>
        title.addEventListener("click", () => sortTable(table, title))));
