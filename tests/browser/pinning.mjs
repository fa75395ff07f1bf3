/* A pinned launch, and the ways on from it. */
import assert from "node:assert/strict";
import { PINNED, PINNED_SHOWS, SHOWN, positionOf, slice } from "./probes.mjs";

async function clickSlice(browser, name, index) {
    await browser.click("#zoom-work");
    await browser.clickAt(...await browser.value(positionOf(slice(name, index))));
}

export default {
    async "a click pins a launch, with its arguments as they were"(browser, pages) {
        await browser.open(pages.pipeline);
        await clickSlice(browser, "scale", 0);
        await browser.mouse("mouseMoved", 5, 5);
        assert.match(await browser.text("#pin-title"), /^scale 4.00 ms at /);
        assert.match(await browser.text("#pin-body"), new RegExp("Arguments 0 global float \\*data buffer#2, " +
            "4.00 KiB 1 float factor 0.5 2 uint count 4000000000 3 local float \\*tile 1.00 KiB of local " +
            "memory 4 ulong4 key 32 B, <left out> .* Call site at .* by pipeline \\(explored"));
        await clickSlice(browser, "scale", 1);
        assert.match(await browser.text("#pin-body"), /float factor 2.5 /, "a clone keeps its own");
    },

    async "secrets and declarations show only as asked"(browser, pages) {
        await browser.open(await pages.report("pipeline", "--with-arguments", "--no-sources"));
        await clickSlice(browser, "scale", 0);
        assert.match(await browser.text("#pin-body"), /0 buffer#2, 4.00 KiB 1 1056964608 or 0.5f .* 4 x"4b45592d30/);
        assert.doesNotMatch(await browser.value("document.documentElement.outerHTML"), /ulong4/);
        await browser.open(pages.pipeline);
        assert.doesNotMatch(await browser.value("document.documentElement.outerHTML"), /4b45592d|KEY-0/);
    },

    async "a launch leads to its enqueue, and back"(browser, pages) {
        await browser.open(pages.pipeline);
        await clickSlice(browser, "scale", 1);
        const shown = await browser.value(SHOWN);
        await browser.click("#pin-body button", "clEnqueueNDRangeKernel");
        assert.match(await browser.text("#pin"), /^clEnqueueNDRangeKernel .*\[event#2.* float factor 2.5 /);
        assert.ok(await browser.value(PINNED_SHOWS));
        await browser.click("#pin-back");
        assert.deepEqual(await browser.value(`[${PINNED}, ${SHOWN}]`), ["scale", shown]);
        await browser.press("e", "e");
        assert.ok(await browser.value(`state.pinned === ${slice("scale", 1)}`));
    },

    async "a launch leads to what it waited for, across queues and up to a user event"(browser, pages) {
        await browser.open(pages.pipeline);
        await clickSlice(browser, "gather", 0);
        const text = await browser.text("#pin-body");
        assert.match(text, /Waited for .*scale on queue#1/);
        assert.match(text, /Waited for .*convolve\w+small\w+ on queue#2, which ended \S+ ms before/);
        await browser.click("#pin-body button", "scale");
        assert.ok(await browser.value(`state.pinned === ${slice("scale", 1)}`));
        await browser.press("b", "b");
        assert.match(await browser.text("#pin"), /^clEnqueueWriteBuffer .* the user event event#1 .*writes buffer#2/);
        await browser.click("#pin-body button", "event#1");
        assert.ok(await browser.value("state.found.pieces.some((each) => each.kind.name === 'clSetUserEventStatus')"));
    },

    async "a barrier that got no times does not hide what is behind it"(browser, pages) {
        await browser.open(pages.barrier);
        assert.deepEqual(await browser.value(`matching({ name: "clEnqueueBarrierWithWaitList" })
            .map((piece) => piece.row.kind)`), ["thread"]);
        await browser.value(`goTo(${slice("gather")})`);
        await browser.click("#pin-body button", "scale");
        assert.ok(await browser.value(`state.pinned === ${slice("scale", 1)}`));
    },

    async "one queue needs no graph to tell what a command was behind"(browser, pages) {
        await browser.open(pages.slow_choice);
        await browser.value(`pin(${slice("sc_add")})`);
        assert.match(await browser.text("#pin-body"), /Waited for No other command. .* ocltrace run --stacks/);
        await browser.open(pages.backlog);
        await browser.value(`goTo(${slice("sc_add", 2)})`);
        await browser.press("b");
        assert.ok(await browser.value(`state.pinned === ${slice("sc_add", 1)}`));
    },

    async "a launch with no times has its arguments on its enqueue"(browser, pages) {
        await browser.open(pages.untimed);
        await browser.click("#kernels td a", "scale");
        assert.match(await browser.text("#pin"), /^clEnqueueNDRangeKernel .* uint count 4000000000/);
    },

    async "a large run merges launches, and says what it has left out"(browser, pages) {
        await browser.open(pages.large);
        const commands = "rows.filter((row) => row.kind === 'queue').flatMap((row) => row.pieces)";
        assert.equal(await browser.value(`${commands}.reduce((sum, piece) => sum + piece.count, 0)`), 90000);
        await browser.value(`pin(${commands}.find((piece) => piece.count > 1 && piece.given !== LEFT_OUT))`);
        const text = await browser.text("#pin");
        assert.match(text, /^\d+ commands .* The longest: scale, .* uint count \d+ /);
        await browser.click("#pin-body button", "exact stretch");
        assert.ok(await browser.value(`${commands}.filter(({ start, count }) =>
            count === 1 && start >= state.marked[0] && start <= state.marked[1]).length >= 150`));

        await browser.open(await pages.report("large", .../report (--from) (\S+) (--to) (\w+)/.exec(text).slice(1)));
        assert.ok(await browser.value(`${commands}.length > 1 && ${commands}.every((piece) => piece.count === 1)`));

        await browser.open(pages.varied);
        assert.match(await browser.text("#left-out"), /arguments .* of [\d,]+ slices/);
        await browser.value(`pin(${commands}.find((piece) => piece.given === LEFT_OUT))`);
        assert.match(await browser.text("#pin-body"), /Arguments Left out to keep the page small. Try ocltrace report --from/);
        await browser.click("#kernels td a", "scale");
        assert.match(await browser.text("#pin-body"), /uint count \d+ /, "the longest keeps its own");
    },
};
