/* Moving about the timeline by mouse, keyboard and touch, in windows of any size. */
import assert from "node:assert/strict";
import { LABELS, PINNED, PINNED_SHOWS, SHOWN, positionOf, slice } from "./probes.mjs";

const PHONE = { width: 360, height: 640, touch: true };

export default {
    async "the pointer gives a tip, zooms and moves"(browser, pages) {
        await browser.open(pages.small);
        const whole = await browser.value(SHOWN);
        await browser.click("#zoom-work");
        const work = await browser.value(SHOWN);
        assert.ok(work < whole);
        const [x, y] = await browser.value(positionOf(slice("sc_add")));
        await browser.mouse("mouseMoved", x, y);
        assert.match(await browser.text("#tip"), /^sc_add .* at .* queue#1 on /);
        await browser.mouse("mouseWheel", x, y, { deltaX: 0, deltaY: -120, modifiers: 2 });
        await browser.value("0");
        assert.ok(await browser.value(SHOWN) < work);
        const from = await browser.value("view.from");
        await browser.mouse("mousePressed", 500, y, { button: "left", clickCount: 1 });
        await browser.mouse("mouseMoved", 700, y, { button: "left", buttons: 1 });
        await browser.mouse("mouseReleased", 700, y, { button: "left" });
        assert.ok(await browser.value("view.from") < from);
        assert.equal(await browser.value("state.pinned"), undefined, "a drag is no click");
    },

    async "the keyboard reaches the timeline, and a pinned launch's links"(browser, pages) {
        await browser.open(pages.small);
        for (let tabs = 0; await browser.value("document.activeElement.id") !== "frame"; tabs++) {
            assert.ok(tabs < 30);
            await browser.press("Tab");
        }
        const whole = await browser.value(SHOWN);
        await browser.press("ArrowRight");
        assert.equal(await browser.value(PINNED), "clGetPlatformIDs");
        await browser.press(...Array(await browser.value(`${slice("sc_add")}.row.index`)).fill("ArrowDown"), "Enter");
        assert.equal(await browser.value(PINNED), "sc_add");
        assert.ok(await browser.value(SHOWN) < whole / 2);
        await browser.press(...Array(6).fill("Tab"), "Enter");
        assert.equal(await browser.value(PINNED), "clEnqueueNDRangeKernel");
        await browser.press("Backspace", "ArrowDown");
        assert.match(await browser.text("#pin-title"), /B held /);
        await browser.press("0", "Escape");
        assert.deepEqual(await browser.value(`[${SHOWN}, element("pin").hidden]`), [whole, true]);
    },

    async "Up and Down keep their place"(browser, pages) {
        await browser.open(pages.pipeline);
        const last = `matching({ text: "a_large_window" }).filter((each) => each.row.kind === "queue")[3]`;
        await browser.value(`goTo(${last})`);
        const from = await browser.value("view.from");
        const ups = Array(await browser.value("state.pinned.row.index")).fill("ArrowUp");
        await browser.press(...ups);
        assert.equal(await browser.value("state.pinned.row.index"), 0);
        await browser.press(...ups.fill("ArrowDown"));
        assert.deepEqual(await browser.value(`[state.pinned === ${last}, view.from]`), [true, from]);
    },

    async "the buttons zoom about what is pinned"(browser, pages) {
        await browser.open(pages.pipeline);
        await browser.value(`pin(${slice("clEnqueueWriteBuffer", 1)})`);
        const whole = await browser.value(SHOWN);
        for (let i = 0; i < 4; i++) await browser.click("#zoom-in");
        assert.ok(await browser.value(SHOWN) < whole / 15);
        assert.ok(await browser.value(PINNED_SHOWS));
    },

    async "the tip and the panel stay within the window, and clear of their row"(browser, pages) {
        await browser.open(pages.threads, { height: 500 });
        await browser.click("#zoom-work");
        await browser.value("(frame.scrollTop = 10000, frame.scrollIntoView(false))");
        assert.ok(await browser.value("frame.scrollTop") > 0);
        const [x, y] = await browser.value("((box) => [box.right - 60, box.bottom - 20])(frame.getBoundingClientRect())");
        await browser.mouse("mouseMoved", x, y);
        assert.match(await browser.text("#tip"), /B held /);
        assert.ok(await browser.shows("#tip"));
        await browser.clickAt(x, y);
        await browser.press("ArrowUp");
        assert.ok(await browser.shows("#pin"));
        const [, pinnedY] = await browser.value(positionOf("state.pinned"));
        assert.equal(await browser.value(`document.elementFromPoint(${x}, ${pinnedY}).id`), "canvas");
    },

    async "fingers pinch, drag and tap"(browser, pages) {
        await browser.open(pages.pipeline, PHONE);
        await browser.value("(element('zoom-work').click(), frame.scrollIntoView())");
        const [x, y] = await browser.value(positionOf(slice("scale", 1)));
        const [shown, time] = await browser.value(`[${SHOWN}, timeAt(${x + 20} - canvas.getBoundingClientRect().left)]`);
        await browser.touch(...[30, 60, 90, 120].map((apart) => [[x + 20, y], [x + 20 + apart, y]]));
        assert.ok(Math.abs(shown / await browser.value(SHOWN) - 4) < 0.1);
        const after = await browser.value(`xOf(${time}) + canvas.getBoundingClientRect().left`);
        assert.ok(Math.abs(after - x - 20) < 2, "the instant stays under the finger");
        assert.deepEqual(await browser.value("[visualViewport.scale, !state.pinned]"), [1, true]);
        const from = await browser.value("view.from");
        await browser.touch([[100, y]], [[150, y]], [[200, y]]);
        assert.ok(await browser.value("view.from") < from);
        await browser.touch([await browser.value(positionOf(slice("scale", 1)))]);
        assert.match(await browser.text("#pin"), /^scale .* factor 2.5/);
        assert.ok(await browser.shows("#pin"));
    },

    async "at 360 px nothing is covered, every row has its name, and nothing scrolls sideways"(browser, pages) {
        for (const page of [pages.options, pages.broken, pages.stuck, pages.pipeline]) {
            await browser.open(page, PHONE);
            await browser.click("#calls td a");
            assert.ok(await browser.value("document.documentElement.scrollWidth") <= 360);
        }
        assert.ok(await browser.value(`{
            const title = document.createRange();
            title.selectNodeContents(document.querySelector("#timeline h2"));
            const a = title.getBoundingClientRect();
            return [...document.querySelectorAll("#timeline > .tools button")].map((each) => each.getBoundingClientRect())
                .every((b) => b.right <= 360 && (b.left >= a.right || b.top >= a.bottom || b.bottom <= a.top));
        }`));
        await browser.value("frame.scrollTop = 0");
        const labels = await browser.value(LABELS);
        for (const name of ["thread 1 (explored)", "queue#1 on Fake GPU (0.0)", "queue#2 on Fake GPU (0.0)"])
            assert.ok(labels.includes(name), `${name} in ${labels}`);
        await browser.click("#query");
        await browser.type("convolve");
        assert.ok(await browser.shows("#results"));
    },

    async "names that are cut still differ"(browser, pages) {
        await browser.open(pages.pipeline);
        const labels = [];
        for (const size of ["small", "large"]) {
            const launch = `matching({ text: "a_${size}_window" }).find((each) => each.row.kind === "queue")`;
            await browser.value(`fit(${launch}.start, ${launch}.end, 2)`);
            labels.push((await browser.value(LABELS)).find((label) => label.startsWith("convolve")));
        }
        assert.match(labels.join(" "), /^convolve\w*…\w*small\w*… convolve\w*…\w*large\w*…$/);
        assert.ok(await browser.value("((b) => b.scrollWidth <= b.clientWidth)(document.querySelector('figcaption b'))"));
    },
};
