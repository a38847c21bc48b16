#!/usr/bin/env node
// Runs the program from the one platform's package that npm chose to install.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";

const ERROR_EXIT_CODE = 2;
/** @type {NodeJS.Signals[]} */
const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(ERROR_EXIT_CODE);
}

/** @returns {string} */
function findProgram() {
  const name = `lodemap-${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "lodemap.exe" : "lodemap";
  try {
    return createRequire(import.meta.url).resolve(`${name}/${file}`);
  } catch {
    return fail(
      `the package ${name} is not installed\n` +
        "hint: install without --omit=optional, or build lodemap from source if this platform has no package",
    );
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of FORWARDED_SIGNALS) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start lodemap: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? ERROR_EXIT_CODE;
});
