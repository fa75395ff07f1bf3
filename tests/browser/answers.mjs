/* What the page says of a run, in the words of `summary`. */
import assert from "node:assert/strict";
import { PINNED } from "./probes.mjs";

async function summaryOf(pages, name) {
    return JSON.parse(await pages.ask(name, "summary", "--json"));
}

function assertShows(text, sentence) {
    assert.ok(text.includes(sentence.replaceAll("`", "")), `"${sentence}" in "${text}"`);
}

export default {
    async "a hang comes first, and leads down its chain"(browser, pages) {
        await browser.open(pages.stuck);
        assertShows(await browser.text(".ending"), (await summaryOf(pages, "stuck")).verdict.message);
        assert.match(await browser.text(".ending"), /never set.* must set the event/);
        await browser.click(".ending a", "clFinish");
        assert.match(await browser.text("#pin"), /^clFinish 1\.\d+ s .* queue#2 outcome never returned/);
        await browser.click(".ending a", "consume");
        await browser.press("b");
        assert.match(await browser.text("#pin"), /^produce .* the user event event#\d+ .* unfinished/);
    },

    async "a crash leads to the launch that was running"(browser, pages) {
        await browser.open(pages.crashed);
        assertShows(await browser.text(".ending"), (await summaryOf(pages, "crashed")).verdict.message);
        await browser.click(".ending a", "fft");
        /* On a busy machine the kernel may crash before its enqueue returns. */
        if (/\(fft\).*<unfinished>/.test(await pages.ask("crashed", "dump"))) {
            assert.match(await browser.text("#pin"), /^clEnqueueNDRangeKernel .*\(fft\).* never returned/);
        } else {
            assert.equal(await browser.value(PINNED), "fft");
            assert.match(await browser.text("#pin-body"), /unfinished/);
            assert.match(await browser.text("#pin-body"), /global int \*p buffer#1, 4 B/);
        }
    },

    async "the main loop is the summary's, and leads to one iteration"(browser, pages) {
        await browser.open(pages.looping);
        const printed = (await pages.ask("looping", "summary")).replace(/\s+/g, " ");
        assertShows(await browser.text("#loop"), /Main loop .*? In one iteration/.exec(printed)[0].slice(0, -17));
        await browser.click("#loop p a", "One iteration");
        const launches = `matching({ name: "scale" }).filter(({ enqueued }) =>
            enqueued >= state.marked[0] && enqueued < state.marked[1])`;
        const starts = await browser.value(`${launches}.map((each) => each.start)`);
        assert.equal(starts.length, 1);
        await browser.click("#loop td a", "scale");
        assert.equal(await browser.value("state.pinned.start"), starts[0]);
    },

    async "what limits a kernel is the summary's, and leads to a launch"(browser, pages) {
        await browser.open(pages.looping);
        const [{ reason, name }] = (await summaryOf(pages, "looping")).limits;
        assert.ok(reason);
        assertShows(await browser.text("#limits"), reason);
        await browser.click("#limits td a", name);
        assert.equal(await browser.value(PINNED), name);
    },

    async "an idle gap leads to its stretch, and the next step is the summary's"(browser, pages) {
        await browser.open(pages.pipeline);
        const summary = await summaryOf(pages, "pipeline");
        assertShows(await browser.text("#verdicts"), summary.next_step.message);
        await browser.click("#host td a");
        const [from, to] = await browser.value("state.marked");
        assert.equal(to - from, summary.idle.places[0].longest.length_ns);
        assert.ok(to - from >= 150e6 && await browser.value(`view.from <= ${from} && view.to >= ${to}`));
    },

    async "the verdict counts the audit's warning, and a device tells how busy it was"(browser, pages) {
        await browser.open(pages.slow_choice);
        assert.match(await browser.text("#findings"), /^Findings warning .*\[idle-accelerator\]/);
        assert.match(await browser.text("#verdicts"), /Errors and waste 1 warning in \d+ calls/);
        assert.match(await browser.text("#devices"), /Slow .* Busy \S+ .s, \S+% of the run/);
    },
};
