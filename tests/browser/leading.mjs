/* From tables, findings, logs and the search to their places. */
import assert from "node:assert/strict";
import { PINNED, PINNED_SHOWS, slice } from "./probes.mjs";

export default {
    async "each table's row leads to the timeline"(browser, pages) {
        await browser.open(pages.pipeline);
        await browser.click("#kernels td a", "scale");
        assert.match(await browser.text("#found-text"), /^scale [12] of 2$/);
        assert.deepEqual(await browser.value(`[${PINNED}, ${PINNED_SHOWS}]`), ["scale", true]);
        assert.ok(await browser.shows("#frame") && await browser.shows("#pin"));
        await browser.click("#transfers td a", "host-to-device");
        assert.match(await browser.text("#pin-title"), /^clEnqueueWriteBuffer 1.00 ms .* queue#1/);
        await browser.click("#buffers td a", "buffer#2");
        assert.deepEqual(await browser.value("[...new Set(state.found.pieces.map((each) => each.kind.name))].sort()"),
            ["clCreateBuffer", "clEnqueueNDRangeKernel", "clEnqueueWriteBuffer", "clSetKernelArg", "scale"]);
        await browser.click("#calls td a", "clFinish");
        assert.match(await browser.text("#pin"), /^clFinish .* The last to end while it waited /);
        assert.ok(await browser.value("state.found.pieces.every((each) => each.total <= state.pinned.total)"));
    },

    async "a kernel's row leads to its definition"(browser, pages) {
        await browser.open(pages.pipeline);
        await browser.click("#kernels td[data-name=gather] button");
        assert.match(await browser.text("main mark"), /^kernel void gather\(/);
        assert.ok(await browser.shows("main mark"));
    },

    async "a later process's finding has the timeline's time, and leads to its call"(browser, pages) {
        await browser.open(pages.processes);
        const [, time] = /clSetKernelArg failed .*? at (\S+ s)\./.exec(await browser.text("#findings"));
        assert.ok(parseFloat(time) > 0.35);
        await browser.click("#findings .fault a", "On the timeline");
        assert.ok((await browser.text("#pin-title")).includes(`at ${time}`));
        assert.match(await browser.text("#pin"), /^clSetKernelArg .* CL_INVALID_KERNEL/);
        const made = /buffer#2 .*? at (\S+ m?s)/.exec(await browser.text("#buffers"))[1];
        const created = await browser.value(`matching({ name: "clCreateBuffer", text: "buffer#2" })[0].start`);
        assert.ok(Math.abs(await browser.value(`numberIn(make("td", "", "${made}"))`) / created - 1) < 0.05, made);
    },

    async "an error at the end of a long log leads to its line, at the end of a long source"(browser, pages) {
        await browser.open(pages.broken);
        for (const link of ["#findings .errors a", "#findings pre a", "#builds .errors a", "#builds pre a"]) {
            await browser.value("clearHighlight()");
            await browser.click(link, "11004");
            assert.equal(await browser.text("main mark"), "p[0] = missing;");
            assert.ok(await browser.shows("main mark"));
        }
        assert.equal(await browser.value("document.querySelector('main mark').previousElementSibling.dataset.number"), "11004");
        assert.match(await browser.text("#builds"), /\[\d+ lines left out\].* undeclared .* more are left out/);
    },

    async "the search finds slices, and steps through them"(browser, pages) {
        await browser.open(pages.pipeline);
        await browser.press("/");
        await browser.type("SCALE");
        await browser.press("Enter");
        assert.ok(await browser.value(`state.pinned === ${slice("scale", 0)}`));
        await browser.press("n");
        assert.equal(await browser.text("#found-text"), "scale 2 of 2");
        await browser.press("Escape", "Escape", "/");
        assert.equal(await browser.value("element('found').hidden"), true);
        await browser.type("factor 2.5");
        assert.match(await browser.text("#results"), /^Timeline All with .* 2 clEnqueueNDRangeKernel 1 scale 1$/);
    },

    async "the search finds text, and takes no pattern for one"(browser, pages) {
        await browser.open(pages.pipeline);
        await browser.click("#query");
        await browser.type("/* the second");
        await browser.press("ArrowDown", "Enter");
        assert.equal(await browser.text("main mark"), "/* The second");
        assert.ok(await browser.shows("main mark"));
        const scrolled = await browser.value("scrollY");
        await browser.press("/");
        await browser.type("(.*<b>");
        assert.equal(await browser.value("scrollY"), scrolled, "the page stays where it is");
        assert.equal(await browser.text("#results"), "Nothing matches.");
    },
};
