// Prints what the package really returns as TypeScript, each result under the type that it is said to have.
import { readFileSync } from "node:fs";
import init, { allocate, lower, report, verify } from "spillscope";

await init({ module_or_path: readFileSync(new URL("spillscope_bg.wasm", import.meta.resolve("spillscope"))) });

const example = (/** @type {string} */ name) => readFileSync(`static/examples/${name}`, "utf8");
const program = "fn f(a, n):\n x = a[tid]\n y = g(n)\n x = x + y\n return x";
const results = {
  Lowered: ["lanes.mir", "aarch64-frame.mir", "ptx-edges.mir"].map((name) => lower(example(name))),
  Verified: [verify(example("scc-exec-flip.before.mir"), example("scc-exec-flip.wrong.mir"))],
  VerifiedLog: [verify(example("passes.log"))],
  ModuleReport: [
    report(example("lanes.mir")),
    report(example("divergent.new.s"), { before: example("divergent.old.s") }),
  ],
  Allocated: [allocate(program, { target: "amdgpu", inputs: [[1, 2, 3, 4], 5] })],
};
for (const [type, values] of Object.entries(results)) {
  console.log(`export const all${type}: import("spillscope").${type}[] = ${JSON.stringify(values, null, 1)};`);
}
