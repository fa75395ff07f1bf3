/* The theme, and sortable tables. The page's scripts are joined into one, this one first. */
"use strict";
/* exported element */

/** @param {string} id */
function element(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {boolean} isDark */
function setTheme(isDark) {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    element("theme").textContent = isDark ? "Light" : "Dark";
    window.dispatchEvent(new Event("theme"));
}

function startTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    setTheme(system.matches);
    system.addEventListener("change", () => setTheme(system.matches));
    element("theme").hidden = false;
    element("theme").addEventListener("click", () =>
        setTheme(document.documentElement.dataset.theme !== "dark"));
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
            ? Number(a.dataset.value) - Number(b.dataset.value)
            : collator.compare(String(a.textContent), String(b.textContent));
        return descends ? -order : order;
    });
    table.tBodies[0].append(...lines);
}

startTheme();
document.querySelectorAll("table").forEach((table) =>
    table.querySelectorAll("th").forEach((title) =>
        title.addEventListener("click", () => sortTable(table, title))));
