/* Drives a headless Chromium over its debugging pipe. $CHROMIUM names another binary. */
import { spawn } from "node:child_process";
import { once } from "node:events";

const FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"];

export class Chromium {
    /** Exceptions, and the errors that the browser logs: refusals by the page's policy among them. */
    problems = [];
    #lastId = 0;
    #waiting = new Map();
    #process;
    #session;

    async start(profileDirectory) {
        const sandbox = process.getuid() === 0 ? ["--no-sandbox"] : [];
        this.#process = spawn(process.env.CHROMIUM ?? "chromium",
            [...FLAGS, ...sandbox, `--user-data-dir=${profileDirectory}`],
            { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
        let unread = "";
        this.#process.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            messages.forEach((message) => this.#receive(JSON.parse(message)));
        });
        const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
        this.#session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
        for (const domain of ["Page", "Runtime", "Log"]) await this.send(`${domain}.enable`);
        return this;
    }

    #receive(message) {
        if (message.method === "Runtime.exceptionThrown" || message.params?.entry?.level === "error")
            this.problems.push(JSON.stringify(message.params));
        this.#waiting.get(message.id ?? message.method)?.(message);
    }

    #await(key) {
        return new Promise((resolve) => this.#waiting.set(key, resolve));
    }

    async send(method, params = {}) {
        const id = ++this.#lastId;
        this.#process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
        const { result, error } = await this.#await(id);
        if (error) throw new Error(`${method}: ${error.message}`);
        return result;
    }

    async open(url, { width = 1280, height = 900, scheme = "light", touch = false } = {}) {
        await this.send("Emulation.setTouchEmulationEnabled", { enabled: touch });
        await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
        await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
        await Promise.all([this.#await("Page.loadEventFired"), this.send("Page.navigate", { url })]);
    }

    /** The value of an expression, or what a block returns, once the page has been painted. */
    async value(expression) {
        const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
            expression: `new Promise(requestAnimationFrame).then(() => ${expression})`,
            awaitPromise: true, returnByValue: true,
        });
        if (exceptionDetails) throw new Error(`${expression}: ${exceptionDetails.text} ${result.description}`);
        return result.value;
    }

    async press(...keys) {
        for (const key of keys) {
            const codes = { Tab: { windowsVirtualKeyCode: 9 }, Enter: { windowsVirtualKeyCode: 13, text: "\r" } };
            await this.send("Input.dispatchKeyEvent", { type: "keyDown", key, ...codes[key] });
            await this.send("Input.dispatchKeyEvent", { type: "keyUp", key });
        }
    }

    mouse(type, x, y, more = {}) {
        return this.send("Input.dispatchMouseEvent", { type, x, y, ...more });
    }

    type(text) {
        return this.send("Input.insertText", { text });
    }

    /** Each step lists where the fingers are. */
    async touch(...steps) {
        for (const [i, step] of [...steps, []].entries()) {
            const type = i === 0 ? "touchStart" : step.length ? "touchMove" : "touchEnd";
            const touchPoints = step.map(([x, y], id) => ({ x, y, id }));
            await this.send("Input.dispatchTouchEvent", { type, touchPoints });
        }
    }

    async clickAt(x, y) {
        for (const type of ["mousePressed", "mouseReleased"])
            await this.mouse(type, x, y, { button: "left", clickCount: 1 });
    }

    /** The first element that has that text. The click is a real one, so nothing may cover it. */
    async click(selector, text = "") {
        await this.clickAt(...await this.value(`{
            const target = [...document.querySelectorAll(${JSON.stringify(selector)})]
                .find((each) => each.textContent.includes(${JSON.stringify(text)}));
            const middle = ([box]) => [box.left + box.width / 2, box.top + box.height / 2];
            if (!target.contains(document.elementFromPoint(...middle(target.getClientRects()))))
                target.scrollIntoView({ block: "center" });
            return middle(target.getClientRects());
        }`));
    }

    /** As it shows, with one blank for any white space. */
    async text(selector) {
        const text = await this.value(`document.querySelector(${JSON.stringify(selector)}).innerText`);
        return text.replace(/\s+/g, " ").trim();
    }

    /** Whether all of the element lies within the window. */
    shows(selector) {
        return this.value(`{
            const box = document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect();
            return box.height > 0 && box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
        }`);
    }

    async stop() {
        this.#session = undefined;
        this.send("Browser.close");
        await once(this.#process, "exit");
    }
}
