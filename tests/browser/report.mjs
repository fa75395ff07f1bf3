/* The report in a real browser: node tests/browser/report.mjs BUILD_DIRECTORY */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Chromium } from "./chromium.mjs";

const build = path.resolve(process.argv[2]);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "ocltrace-browser-"));
const browser = new Chromium();
const TIP = "element('tip').textContent";
const SHOWN = "view.to - view.from";

function reportOf(name, program, ...args) {
    const [trace, page] = [`${scratch}/${name}.oclt`, `${scratch}/${name}.html`];
    const env = { ...process.env, PLATFORM: "Portable", POCL_CACHE_DIR: `${build}/tests/pocl-cache` };
    execFileSync(`${build}/ocltrace`, ["run", "-q", "-o", trace, "--", `${build}/tests/bin/${program}`, ...args],
        { env, stdio: "pipe" });
    execFileSync(`${build}/ocltrace`, ["report", "-o", page, trace]);
    return pathToFileURL(page).href;
}

/** A row of the tracer's own time may stand between the thread and the queue. */
const QUEUE_ROW = "rows.findIndex((each) => each.kind === 'queue')";

/** Where the middle of the first command is in the window. */
const COMMAND_POSITION = `(() => {
    const row = rows[${QUEUE_ROW}], box = canvas.getBoundingClientRect();
    return [box.left + xOf((row.pieces[0].start + row.pieces[0].end) / 2), box.top + row.top + 16];
})()`;

const tests = {
    async "text from the trace stays text"(pages) {
        await browser.open(pages.options);
        const options = await browser.value("[...document.querySelectorAll('dd code')].map((e) => e.textContent)");
        assert.ok(options.includes("-DE=</script><!--"), options.join("\n"));
        assert.equal(await browser.value("document.scripts.length"), 2);
        assert.ok(await browser.value("rows[0].pieces.some((piece) => piece.details.includes('</script>'))"));
    },

    async "the policy refuses any other script"(pages) {
        await browser.open(pages.small);
        await assert.rejects(browser.value("document.body.innerHTML = '<b>'"), /TrustedHTML/);
        const image = "new Promise((done) => Object.assign(new Image(), " +
            "{ onload: done, onerror: done, src: 'data:image/svg+xml,<svg/>' })).then(() => 0)";
        await browser.value(image);
        assert.match(browser.problems.splice(0).join("\n"), /default-src 'none'/);
    },

    async "the pointer gives details, zooms and moves"(pages) {
        await browser.open(pages.small);
        const whole = await browser.value(SHOWN);
        await browser.value("element('zoom-work').click()");
        const work = await browser.value(SHOWN);
        assert.ok(work < whole);
        const [x, y] = await browser.value(COMMAND_POSITION);
        await browser.mouse("mouseMoved", x, y);
        assert.match(await browser.value(TIP), /^sc_add\n.* at .*\n.* after its enqueue\nglobal=1/);
        await browser.mouse("mouseWheel", x, y, { deltaX: 0, deltaY: -120, modifiers: 2 });
        await browser.value("0");
        assert.ok(await browser.value(SHOWN) < work);
        const from = await browser.value("view.from");
        await browser.mouse("mousePressed", 500, y, { button: "left", clickCount: 1 });
        await browser.mouse("mouseMoved", 700, y, { button: "left", buttons: 1 });
        await browser.mouse("mouseReleased", 700, y, { button: "left" });
        assert.ok(await browser.value("view.from") < from);
    },

    async "the keyboard reaches and drives the timeline"(pages) {
        await browser.open(pages.small);
        for (let tabs = 0; await browser.value("document.activeElement.id") !== "frame"; tabs++) {
            assert.ok(tabs < 30);
            await browser.press("Tab");
        }
        const whole = await browser.value(SHOWN);
        await browser.press("ArrowRight");
        assert.match(await browser.value(TIP), /^clGetPlatformIDs\n/);
        await browser.press(...Array(await browser.value(QUEUE_ROW)).fill("ArrowDown"), "Enter");
        assert.match(await browser.value(TIP), /^sc_add\n/);
        assert.ok(await browser.value(SHOWN) < whole / 2);
        await browser.press("ArrowDown");
        assert.match(await browser.value(TIP), /B held\n/);
        await browser.press("0", "Escape");
        assert.deepEqual(await browser.value(`[${SHOWN}, ${TIP}]`), [whole, ""]);
    },

    async "tables sort by value"(pages) {
        await browser.open(pages.small);
        const totals = "[...document.querySelectorAll('#calls td:nth-child(4)')].map((e) => +e.dataset.value)";
        const ascending = (await browser.value(totals)).sort((a, b) => a - b);
        await browser.value("document.querySelectorAll('#calls th button')[3].focus()");
        await browser.press("Enter", "Enter");
        assert.deepEqual(await browser.value(totals), ascending);
        await browser.press("Enter");
        assert.deepEqual(await browser.value(totals), ascending.reverse());
    },

    async "the theme follows the system, then the button"(pages) {
        const isDark = "[...canvas.getContext('2d').getImageData(2, 2, 1, 1).data][0] < 128";
        await browser.open(pages.small, { scheme: "dark" });
        assert.equal(await browser.value(isDark), true);
        await browser.value("element('theme').click()");
        assert.equal(await browser.value(isDark), false);
        assert.equal(await browser.value("getComputedStyle(document.body).backgroundColor"), "rgb(248, 248, 246)");
    },

    async "a narrow window needs no sideways scrolling"(pages) {
        await browser.open(pages.options, { width: 400 });
        assert.ok(await browser.value("document.documentElement.scrollWidth") <= 400);
    },

    async "the pointer finds a row that was scrolled to"(pages) {
        await browser.open(pages.threads, { height: 500 });
        await browser.value("element('zoom-work').click()");
        await browser.value("frame.scrollIntoView()");
        const [x, y, scrolled] = await browser.value(`(frame.scrollTop = 10000,
            ((box) => [box.right - 60, box.bottom - 20, frame.scrollTop])(frame.getBoundingClientRect()))`);
        assert.ok(scrolled > 0);
        await browser.mouse("mouseMoved", x, y);
        assert.match(await browser.value(TIP), /B held\n/);
    },

    async "a large run shows merged pieces"(pages) {
        await browser.open(pages.large);
        const counts = await browser.value(`rows[${QUEUE_ROW}].pieces.map((piece) => piece.count)`);
        assert.equal(counts.reduce((sum, count) => sum + count), 100001);
        const index = counts.findIndex((count) => count > 1);
        await browser.value(`choose({ row: ${QUEUE_ROW}, index: ${index} })`);
        assert.match(await browser.value(TIP), /^[\d,]+ commands\n.*\nThe longest: sc_add, /);
    },
};

const watchdog = setTimeout(() => assert.fail("the browser does not answer"), 180000);
try {
    const starting = browser.start(`${scratch}/profile`);
    const pages = {
        small: reportOf("small", "launches", "1"),
        large: reportOf("large", "launches", "100000"),
        threads: reportOf("threads", "scenarios", "threads_64"),
        options: reportOf("options", "scenarios", "build_options"),
    };
    await starting;
    for (const [name, test] of Object.entries(tests)) {
        console.log(name);
        await test(pages);
        assert.deepEqual(browser.problems, []);
    }
} finally {
    await browser.stop();
    clearTimeout(watchdog);
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
