// What an example in the manual may use without showing where it comes from.
declare const lower: typeof import("spillscope").lower;
declare const verify: typeof import("spillscope").verify;
declare const report: typeof import("spillscope").report;
declare const allocate: typeof import("spillscope").allocate;
declare const source: string, beforeText: string, afterText: string, oldAssembly: string, newAssembly: string;
