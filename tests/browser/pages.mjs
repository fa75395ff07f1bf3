/* Records the traces that the tests need, and makes their pages. */
import { execFile } from "node:child_process";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

const execute = promisify(execFile);

const NVIDIA = fs.readFileSync(new URL("../fake_icd/machines/nvidia.txt", import.meta.url));
const TIMES = "kernel_time 2ms\ntransfer_time 1ms\nkernel_time scale 4ms";

/** `fake` is a script for the fake driver; without one, `driver` is a real one. */
const RUNS = {
    small: { command: ["launches", "1"], driver: "pocl" },
    options: { command: ["scenarios", "build_options"], fake: "" },
    threads: { command: ["scenarios", "threads_64"], fake: "" },
    pipeline: { command: ["explored", "pipeline"], fake: TIMES, options: ["--stacks"] },
    processes: { command: ["sh", "-c", "launches 1 && sleep 0.2 && explored pipeline"], fake: TIMES },
    barrier: { command: ["explored", "pipeline", "1"], fake: `${NVIDIA}\n${TIMES}` },
    untimed: { command: ["explored", "pipeline"], fake: "", options: ["--timing", "off"] },
    large: { command: ["explored", "counting", "90000"], fake: "kernel_time 100ns", options: ["--timing", "all"] },
    varied: { command: ["explored", "counting", "30000"], fake: "kernel_time 100ns", options: ["--timing", "all"] },
    backlog: { command: ["launches", "3"], fake: "needs_flush\nkernel_time 1ms" },
    looping: { command: ["explored", "stepping", "30"], fake: "compute_units 64\nkernel_time 1ms" },
    broken: { command: ["explored", "broken", "11000"], driver: "rusticl" },
    slow_choice: { command: ["launches", "1"], fake: "platform P\ndevice Slow\ntype cpu\ndevice Fast" },
    stuck: { command: ["sick", "user_event", "1800"], fake: "" },
    crashed: { command: ["sick", "crash", "0"], driver: "pocl" },
};

export class Pages {
    constructor(build, scratch) {
        Object.assign(this, { build, scratch });
    }

    /** A program that is meant to die fails its run, so only the trace can tell. */
    async #record(name, { command, fake, driver, options = [] }) {
        const cwd = `${this.scratch}/${name}`;
        fs.mkdirSync(cwd);
        fs.writeFileSync(`${cwd}/script`, fake ?? "");
        fs.writeFileSync(`${cwd}/only.icd`,
            driver ? fs.readFileSync(`/etc/OpenCL/vendors/${driver}.icd`) : `${this.build}/tests/libfake_icd.so\n`);
        const env = {
            PATH: `${this.build}/tests/bin:${process.env.PATH}`, HOME: cwd, OCL_ICD_VENDORS: `${cwd}/`,
            FAKE_ICD_SCRIPT: `${cwd}/script`, RUSTICL_ENABLE: "llvmpipe",
            POCL_CACHE_DIR: `${this.build}/tests/pocl-cache`,
        };
        await execute(`${this.build}/ocltrace`, ["run", "-q", "-o", "t.oclt", ...options, "--", ...command],
            { cwd, env, maxBuffer: Infinity }).catch(() => {});
        this[name] = await this.report(name);
    }

    record() {
        return Promise.all(Object.entries(RUNS).map(([name, run]) => this.#record(name, run)));
    }

    /** What a command prints about a trace. */
    async ask(name, ...words) {
        const cwd = `${this.scratch}/${name}`;
        return (await execute(`${this.build}/ocltrace`, [...words, "t.oclt"], { cwd, env: { HOME: cwd } })).stdout;
    }

    async report(name, ...options) {
        const file = `${this.scratch}/${name}/page${options.join("")}.html`;
        await this.ask(name, "report", "-o", file, ...options);
        return pathToFileURL(file).href;
    }
}
