/* The report in a real browser: node tests/browser/report.mjs BUILD_DIRECTORY [PART_OF_A_NAME] */
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import answers from "./answers.mjs";
import { Chromium } from "./chromium.mjs";
import document from "./document.mjs";
import leading from "./leading.mjs";
import moving from "./moving.mjs";
import { Pages } from "./pages.mjs";
import pinning from "./pinning.mjs";

const [build, wanted = ""] = process.argv.slice(2);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "ocltrace-browser-"));
const browser = new Chromium();
const pages = new Pages(path.resolve(build), scratch);

const watchdog = setTimeout(() => assert.fail("the browser does not answer"), 180000);
try {
    await Promise.all([browser.start(`${scratch}/profile`), pages.record()]);
    for (const [name, test] of Object.entries({ ...document, ...moving, ...pinning, ...leading, ...answers })) {
        if (!name.includes(wanted)) continue;
        try {
            await test(browser, pages);
            assert.deepEqual(browser.problems.splice(0), []);
            console.log(`passed: ${name}`);
        } catch (error) {
            console.log(`FAILED: ${name}\n${error.stack}`);
            process.exitCode = 1;
        }
    }
} finally {
    await browser.stop();
    clearTimeout(watchdog);
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
