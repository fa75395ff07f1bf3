/* The theme, and making elements. report.cmake joins the page's scripts into one, this one first. */
"use strict";
/* exported element, make, makeButton */

/** @param {string} id */
function element(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings among the children become text, never markup.
 * @param {string} tag @param {string} className @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
}

/** @param {string} className @param {() => void} action @param {(Node | string)[]} children */
function makeButton(className, action, ...children) {
    const button = make("button", className, ...children);
    button.addEventListener("click", action);
    return button;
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

startTheme();
