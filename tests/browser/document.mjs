/* The page as a document: its safety, its tables and its themes. */
import assert from "node:assert/strict";

export default {
    async "text from the trace stays text"(browser, pages) {
        await browser.open(pages.options);
        const options = await browser.value("[...document.querySelectorAll('dd code')].map((e) => e.textContent)");
        assert.ok(options.includes("-DE=</script><!--"), options.join("\n"));
        assert.equal(await browser.value("document.scripts.length"), 2);
        await browser.press("/");
        await browser.type("</script>");
        await browser.press("Enter");
        assert.match(await browser.text("#pin"), /^clBuildProgram .*-DE=<\/script><!--/);
    },

    async "the policy refuses any other script"(browser, pages) {
        await browser.open(pages.small);
        await assert.rejects(browser.value("document.body.innerHTML = '<b>'"), /TrustedHTML/);
        const image = "new Promise((done) => Object.assign(new Image(), " +
            "{ onload: done, onerror: done, src: 'data:image/svg+xml,<svg/>' })).then(() => 0)";
        await browser.value(image);
        assert.match(browser.problems.splice(0).join("\n"), /default-src 'none'/);
    },

    async "a page with an empty timeline still has its search"(browser, pages) {
        await browser.open(await pages.report("pipeline", "--from", "1000s"));
        await browser.press("/");
        await browser.type("gather");
        assert.match(await browser.text("#results"), /Kernels gather /);
    },

    async "tables sort by value"(browser, pages) {
        await browser.open(pages.small);
        const totals = "[...document.querySelectorAll('#calls td:nth-child(4)')].map((e) => +e.dataset.value)";
        const ascending = (await browser.value(totals)).sort((a, b) => a - b);
        await browser.value("document.querySelectorAll('#calls th button')[3].focus()");
        await browser.press("Enter", "Enter");
        assert.deepEqual(await browser.value(totals), ascending);
        await browser.press("Enter");
        assert.deepEqual(await browser.value(totals), ascending.reverse());
        assert.deepEqual(await browser.value(`["", "870 ns", "~4.1 us", "1,200", "2 KiB", "1.5 GB/s"]
            .map((text) => numberIn(make("td", "", text)))`), [-1, 870, 4100, 1200, 2048, 1.5e9]);
    },

    async "the theme follows the system, then the button"(browser, pages) {
        const isDark = "[...canvas.getContext('2d').getImageData(2, 2, 1, 1).data][0] < 128";
        await browser.open(pages.small, { scheme: "dark" });
        assert.equal(await browser.value(isDark), true);
        await browser.click("#theme");
        assert.equal(await browser.value(isDark), false);
        assert.equal(await browser.value("getComputedStyle(document.body).backgroundColor"), "rgb(248, 248, 246)");
    },
};
