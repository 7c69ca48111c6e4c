// Derived from the Rust types by `UPDATE=1 cargo test -p spillscope`.

export type AllocateOptions = Partial<{
/**
 * Runs the lowered code of the first function on these.
 */
inputs?: Array<Argument>,
/**
 * `textbook`, `x86_64`, `riscv64`, `amdgpu`, `ptx`, or `aarch64`, which is the default.
 */
target: string,
/**
 * How many to offer; on AMDGPU, how many scalar ones. More than there are means all. Default: 4.
 */
registers: number,
/**
 * AMDGPU only. As many as `registers` unless given.
 */
vectorRegisters?: number,
/**
 * Default: linear scan.
 */
algorithm: Algorithm,
/**
 * In a function that calls, half of the registers on offer survive a call. Otherwise a call
 * overwrites as many of them as the machine allows.
 */
calleeSaved: boolean,
/**
 * A constant is made again where it is needed, and never goes to memory.
 */
rematerialize: boolean,
/**
 * Spilled values that are never live together use one slot.
 */
shareSlots: boolean,
/**
 * Linear scan only: it sweeps once, and spill code gets registers beyond those on offer.
 */
onePass: boolean, overrules: Array<Overrule>,
/**
 * The graph colourings only: the node, or the move such as `c=d`, to take at each turn. One that cannot be
 * taken then, such as `-`, leaves the turn to the algorithm. `1:x` is for the second function.
 */
order: Array<string>, }> & { target?: "textbook" | "aarch64" | "x86_64" | "riscv64" | "amdgpu" | "ptx" };

export type Access = { direction: Direction, bytes: number,
/**
 * How often it runs, in the summary's `costUnit`.
 */
frequency: number, site: Site, value: SpilledValue, };

export type Algorithm = "linear-scan" | "graph-coloring" | "next-use" | "iterated-coalescing" | "ssa";

export type Allocated = {
/**
 * Fully lowered MIR.
 */
output: string,
/**
 * The MIR that the allocator wrote, with frame indices and spill pseudos.
 */
before: string,
/**
 * The program for the machine's assembler, with the platform's C convention, where the target prints one.
 */
assembly: string | null, functions: Array<AllocatedFunction>,
/**
 * The spill code in the text.
 */
written: Traffic,
/**
 * Present with `inputs`.
 */
run: Run | null, };

export type AllocatedFunction = { name: string,
/**
 * The allocator's steps, then the decisions of the lowerings.
 */
trace: Array<Decision>,
/**
 * The registers that were on offer.
 */
registers: Array<string>,
/**
 * By frame index.
 */
slots: Array<SpillSlot>, };

/**
 * What is passed for one parameter.
 */
export type Argument = number | Array<number>;

/**
 * How each of a `Summary`'s figures is known.
 */
export type Bases = { counts: Basis, slots: Basis, cost: Basis, occupancy: Basis | null, };

/**
 * From the firmest to the weakest.
 */
export type Basis = "stated" | "measured" | "inferred" | "unknown";

export type BestAllocator = { algorithm: Algorithm, cost: number, };

export type BlockCost = { id: BlockId,
/**
 * The position of its first instruction, and how many it has.
 */
start: number, instructions: number,
/**
 * Indices into `Report::blocks`.
 */
successors: Array<number>, loopDepth: number,
/**
 * The index of the header of the innermost loop around it.
 */
loopHeader: number | null, frequency: number, storeInstructions: Known<number>, reloadInstructions: Known<number>, cost: Known<number>, };

/**
 * The `N` of `bb.N`, which need not be the block's position.
 */
export type BlockId = number;

export type Cause = {
/**
 * An instruction of `before`. The panes show the decision's new instructions facing it.
 */
instruction: InstructionId | null, frameIndex: FrameIndex | null, };

export type Change = { "kind": "inserted", id: InstructionId, position: Position, instruction: string, } | { "kind": "removed", id: InstructionId, } | { "kind": "rewritten", id: InstructionId, instruction: string, } | { "kind": "bundled", id: InstructionId, bundled: boolean, } | { "kind": "placed", frameIndex: FrameIndex, place: Place, } | { "kind": "register-scavenged", register: string, } | { "kind": "callee-save", frameIndex: FrameIndex, register: string, } | { "kind": "object-set", object: StackObject, } | { "kind": "object-removed", frameIndex: FrameIndex, } | { "kind": "live-ins-set", block: BlockId, liveIns: Array<LiveIn>, } | { "kind": "successors-set", block: BlockId, successors: Array<Successor>, } | { "kind": "block-inserted", block: BlockId, label: string, before: BlockId | null, } | { "kind": "block-removed", block: BlockId, } | { "kind": "rest-moved", first: InstructionId, to: BlockId, } | { "kind": "blocks-renumbered", blocks: Array<[BlockId, string]>, } | { "kind": "property-set", path: string, value: string, } | { "kind": "items-appended", section: string, items: Array<string>, };

/**
 * The function is missing from one build if it was added or removed.
 */
export type Comparison = { name: string, before: Summary | null, after: Summary | null,
/**
 * How much more one call moves, in accesses to memory, with those to private arrays. Unknown unless both
 * builds have a cost, the two can be compared, and no guess decides which is higher.
 */
costChange: Known<number>,
/**
 * Why two costs give no change.
 */
unclearBecause: string | null,
/**
 * The loops that move anything in either build, the worse ones first.
 */
loops: Array<LoopChange>,
/**
 * Worst regression first. Empty unless both builds name what they spill.
 */
variables: Array<VariableChange>, };

export type Constraint = { kind: ConstraintKind,
/**
 * The most frequent call, or the peak.
 */
site: Site,
/**
 * How many calls the value is live across.
 */
calls: number,
/**
 * Its register class, if pressure is known.
 */
class: string | null, };

export type ConstraintKind = "calls" | "peak";

/**
 * What a frequency or a cost counts.
 */
export type CostUnit = "per-call" | "executions" | "samples";

/**
 * One step of a lowering: a reason, and the changes made for it. There may be none.
 */
export type Decision = { cause: Cause,
/**
 * Its fields depend on its `kind`, and may change.
 */
reason: unknown, sentence: string, changes: Array<Change>, };

export type Direction = "store" | "reload";

export type Failure = { name: string, error: Problem, };

export type Finding = { kind: FindingKind, message: string,
/**
 * Where it shows; `null` for a fault of the frame's layout.
 */
instruction: FindingSite | null,
/**
 * The register that was read.
 */
location: string | null, expected: string | null, found: string | null,
/**
 * The before function's instruction whose result was expected.
 */
definedBy: FindingSite | null,
/**
 * What overwrote the expected value or, if nothing did, put the wrong one there.
 */
destroyedBy: FindingSite | null,
/**
 * The after function's blocks from its entry to the fault, for `super::Execution`.
 */
path: Array<BlockId>, };

export type FindingKind = "wrong-value" | "wrong-mask" | "wrong-address" | "not-preserved" | "outside-frame" | "unencodable" | "before-mask-restore" | "unmodelled";

export type FindingSite = { side: Side, id: InstructionId, block: BlockId,
/**
 * In its file, or 0 if a lowering inserted it.
 */
line: number, text: string, };

/**
 * `%stack.N` is `N`; `%fixed-stack.N` is `-1 - N`.
 */
export type FrameIndex = number;

/**
 * Everything about one function's spills.
 */
export type FunctionReport = { summary: Summary,
/**
 * `null` if nothing is spilled, or the counts are unknown.
 */
headline: Headline | null,
/**
 * What is spilled, by variable or else by source line, costliest first. Callee saves are left out.
 */
variables: Array<SpilledVariable>,
/**
 * Costliest first, and staging lanes last. Where the counts are unknown, those that could be found.
 */
slots: Array<SlotCost>,
/**
 * Outer loops first. Empty where the counts are unknown.
 */
loops: Array<LoopCost>,
/**
 * In layout order.
 */
blocks: Array<BlockCost>,
/**
 * One for each register class in use; empty where the target's registers are not known.
 */
pressure: Array<Pressure>,
/**
 * Of a GPU kernel, the registers that it needs against those that each occupancy allows.
 */
steps: OccupancySteps | null, oddities: Array<Oddity>,
/**
 * Our totals beside those that the assembly states itself.
 */
stated: Array<StatedTotal>,
/**
 * Whether branch probabilities were guessed, as the input has none.
 */
guessedFrequencies: boolean, };

export type Grade = {
/**
 * Whether the hand-in computes what the program does, within the registers on offer.
 */
valid: boolean,
/**
 * What is wrong. Empty if it is valid.
 */
findings: Array<Mistake>,
/**
 * What is worth knowing, and is not wrong.
 */
notes: Array<string>,
/**
 * Its stores and reloads, each counted ten times for every loop around it. Only a valid one has a cost.
 */
cost: number | null,
/**
 * The cheapest of the allocators, unless none can do with so few registers.
 */
best: BestAllocator | null,
/**
 * The verdict and the costs, in a sentence or two.
 */
summary: string, };

/**
 * The machine that a hand-in is for. Each field means what it does for an allocator.
 */
export type GradeOptions = {
/**
 * Default: `textbook`, whose registers are `r1` and up.
 */
target: string,
/**
 * Default: 4.
 */
registers: number, vectorRegisters?: number, calleeSaved: boolean, rematerialize: boolean, };

/**
 * What matters most about a function's spills.
 */
export type Headline = {
/**
 * All of it, in sentences.
 */
text: string,
/**
 * Those that it names, as indices into the report's `variables`.
 */
variables: Array<number>,
/**
 * The loop that it is about, as an index into the report's `blocks`.
 */
loopHeader: number | null, };

/**
 * What the user handed over.
 */
export type InputKind = "mir" | "log" | "assembly" | "trace" | "totals";

/**
 * An instruction. Those that were read count from 0 in order and keep their ids through a
 * lowering; inserted ones follow.
 */
export type InstructionId = number;

/**
 * It is serialized as its value, or as null.
 */
export type Known<T> = T | null;

export type Limit = { registers: number,
/**
 * Where the limit comes from.
 */
reason: string, };

export type LiveIn = {
/**
 * Without its `$`.
 */
register: string,
/**
 * Which sub-registers are live, if not all.
 */
lane_mask: string | null, };

/**
 * A value that is live at the peak.
 */
export type LiveValue = { name: string, registers: number,
/**
 * Set if it waits in a slot.
 */
slot: FrameIndex | null,
/**
 * The position of the closest write of it above the peak.
 */
writtenAt: number | null,
/**
 * Its name in the source.
 */
variable: string | null, };

/**
 * A loop that only one build has counts towards the loop around it.
 */
export type LoopChange = { before: LoopCost | null, after: LoopCost | null,
/**
 * Of a trip with its inner loops.
 */
trend: Trend, };

/**
 * Its figures are of its own blocks, without those of the loops inside it.
 */
export type LoopCost = {
/**
 * Names it to the option `trips`, as its `site.source` does too.
 */
key: string,
/**
 * An index into `blocks`.
 */
header: number,
/**
 * An index into `loops`.
 */
parent: number | null,
/**
 * 1 for an outermost loop.
 */
depth: number,
/**
 * The branch that goes round.
 */
site: Site,
/**
 * How often it goes round each time that it is entered.
 */
trips: number, tripsFrom: TripsFrom,
/**
 * All its trips, in the summary's `costUnit`.
 */
frequency: number,
/**
 * Its instructions, other than those that `written` counts.
 */
otherInstructions: number,
/**
 * Each instruction once.
 */
written: SpillTraffic,
/**
 * Each instruction by how often a trip runs it.
 */
perTrip: SpillTraffic,
/**
 * Whether every trip runs all of them, so that `perTrip` rests on no guess.
 */
isEveryTrip: boolean, };

export type Lowered = { output: string,
/**
 * The functions that could not be lowered, which `output` has as they came.
 */
errors: Array<Failure>,
/**
 * What was passed over or assumed. Worked out when first read.
 */
notes: Array<string>,
/**
 * Worked out when first read.
 */
functions: Array<LoweredFunction>, };

export type LoweredFunction = { name: string, passes: Array<string>, trace: Array<Decision>, error: Problem | null, };

export type Mistake = {
/**
 * In the program.
 */
line: number | null, handInLine: number | null,
/**
 * Names the lines that it is about.
 */
message: string, };

/**
 * What the package's `report` returns, and the command prints as JSON.
 */
export type ModuleReport = { tables: Tables, kind: InputKind, notes: Array<string>, functions: Array<FunctionReport>,
/**
 * Of two inputs, worst regression first.
 */
comparison: Array<Comparison>,
/**
 * Of an input that has only a compiler's totals, those.
 */
totals: Totals | null, };

/**
 * Where a name comes from.
 */
export type Naming = "debug-info" | "source" | "line" | "argument" | "slot";

export type ObjectKind = "default" | "spill-slot" | "variable-sized";

export type Occupancy = {
/**
 * How many run at once on one `unit`.
 */
waves: number,
/**
 * What the vendor calls one of those: `wave` or `warp`.
 */
noun: string,
/**
 * `SIMD` or `SM`.
 */
unit: string,
/**
 * The most that the processor runs.
 */
mostWaves: number,
/**
 * What holds it there, and how many registers fewer would raise it.
 */
explanation: string,
/**
 * How many registers fewer would raise it, for each class that has to give some up.
 */
savings: Array<Saving>, };

export type OccupancyStep = { waves: number,
/**
 * The most with which that many run.
 */
registers: number,
/**
 * What to write on the kernel so that the compiler aims for this step.
 */
setting: string,
/**
 * What the setting takes for granted, as a sentence.
 */
proviso: string | null, };

export type OccupancySteps = {
/**
 * The class of registers that is counted.
 */
class: string,
/**
 * `wave` or `warp`.
 */
noun: string,
/**
 * What the kernel takes as it is.
 */
used: number,
/**
 * What it would take with the spilled values in registers too.
 */
needed: number,
/**
 * Highest occupancy first.
 */
steps: Array<OccupancyStep>,
/**
 * If it spills to memory: what it needs, and the setting that allows as much.
 */
advice: string | null, };

export type Oddity = { kind: OddityKind, slot: FrameIndex | null, message: string,
/**
 * The instructions concerned.
 */
sites: Array<Site>,
/**
 * How often they run in one call.
 */
cost: number, };

export type OddityKind = "private-array" | "redundant-reload" | "dead-store" | "invariant-reload";

export type Options = {
/**
 * LLVM's name for a pass, or several joined by commas.
 */
pass?: string,
/**
 * A target's name or a triple.
 */
target?: string, cpu?: string,
/**
 * As for `-mattr`: `+a,-b`.
 */
features?: string, relocationModel?: string,
/**
 * The name of a historical strategy.
 */
strategy?: string,
/**
 * The threads in a block of a CUDA kernel, for its occupancy. The default is its launch bounds, or 256.
 */
blockSize?: number,
/**
 * The bytes of dynamic shared memory that each of its blocks is launched with.
 */
sharedBytes?: number, };

/**
 * Picks the victim of one `VictimChoice`. It has no effect if that value is not a candidate there.
 */
export type Overrule = {
/**
 * The function's position in the program.
 */
function?: number, decision: number, victim: string, };

/**
 * Where a slot's value is kept. Registers are spelled as operands: `$vgpr3`, `%12`.
 */
export type Place = { "in": "lane", part: number, register: string, lane: number, lanes: number, } | { "in": "memory", offset: number, } | { "in": "register", part: number, register: string, };

/**
 * Where an instruction is inserted.
 */
export type Position = { "before": InstructionId } | { "endOf": BlockId };

export type Pressure = { class: string, limit: Limit | null,
/**
 * By position, the registers live at that instruction.
 */
registers: Array<number>,
/**
 * By position, the registers' worth of this class that waits in slots.
 */
spilledRegisters: Array<number>,
/**
 * Where the two together are highest.
 */
peak: Site, liveAtPeak: Array<LiveValue>, };

export type Problem = { kind: ProblemKind,
/**
 * One-based; 0 when no line is to blame.
 */
line: number,
/**
 * One-based, in characters; 0 when the whole line is meant.
 */
column: number, message: string,
/**
 * A shell command that produces usable input.
 */
command: string | null, };

export type ProblemKind = "invalid" | "limit" | "unsupported" | "wrong-stage";

export type ReportOptions = {
/**
 * An earlier build, to compare with.
 */
before?: string | Uint8Array,
/**
 * The text of the program's source files, by name or path. They name values that debug info does not.
 */
sources?: Record<string, string>,
/**
 * A profile from callgrind or `perf annotate`, for a disassembly of the same build.
 */
profile?: string | Uint8Array,
/**
 * How often loops go round, each by its `key` or by its `file:line`.
 */
trips?: Record<string, number>,
/**
 * LLVM's name for a pass, or several joined by commas.
 */
pass?: string,
/**
 * A target's name or a triple.
 */
target?: string, cpu?: string,
/**
 * As for `-mattr`: `+a,-b`.
 */
features?: string, relocationModel?: string,
/**
 * The name of a historical strategy.
 */
strategy?: string,
/**
 * The threads in a block of a CUDA kernel, for its occupancy. The default is its launch bounds, or 256.
 */
blockSize?: number,
/**
 * The bytes of dynamic shared memory that each of its blocks is launched with.
 */
sharedBytes?: number, };

export type Run = {
/**
 * A GPU runs four threads and so has four results.
 */
results: Array<number>, inputs: Array<Argument>, executed: Traffic, };

export type Saving = { class: string, registers: number, };

export type Side = "before" | "after";

/**
 * An instruction of the function as it stands after the pass.
 */
export type Site = {
/**
 * Counted from 0 in layout order.
 */
position: number,
/**
 * An index into `Report::blocks`.
 */
block: number,
/**
 * In the input; 0 for an instruction that spillscope wrote.
 */
line: number,
/**
 * `file:line` of the program's source, from line info. Of inlined code, the user's own line.
 */
source: string | null, };

export type SlotCost = { index: FrameIndex,
/**
 * `%stack.3`, `frame+128`, `v40[2]`, `s32+16`.
 */
home: string,
/**
 * The names of the `variables` that wait in it, costliest first.
 */
names: Array<string>, storage: Storage,
/**
 * Whether the input states that it is a spill slot, or that was inferred from how it is used.
 */
basis: Basis,
/**
 * Whether it keeps a register for the caller, rather than a value that did not fit.
 */
calleeSaved: boolean,
/**
 * Whether it is a lane that only carries other slots' values to memory and back.
 */
staging: boolean, bytes: number, storeInstructions: number, reloadInstructions: number,
/**
 * Of its deepest access.
 */
loopDepth: number, cost: number,
/**
 * In accesses to memory, of which one to a lane or a register is an eighth. Slots are ranked by it.
 */
weightedCost: number,
/**
 * In layout order.
 */
accesses: Array<Access>,
/**
 * The stretches of positions, both ends included, over which it holds a value still wanted.
 */
lifetime: Array<[number, number]>, };

/**
 * A spill slot. Its position in the list is its frame index.
 */
export type SpillSlot = { class: ValueClass, kind: ValueKind,
/**
 * The variables that live in it.
 */
values: Array<string>, };

export type SpillTraffic = { memory: Transfers, lanes: Transfers,
/**
 * Spills to registers of another class.
 */
registers: Transfers,
/**
 * What the program itself keeps in scratch memory, which is no spill.
 */
arrays: Transfers, };

/**
 * What one store or reload moves.
 */
export type SpilledValue = {
/**
 * Its names in the source, the most telling first. A value has another in each function that it is passed to.
 */
variables: Array<string>,
/**
 * The instruction that computed it. Of several, the one in the deepest loop; for an argument, the first.
 */
definedAt: Site | null,
/**
 * For a reload, the first instruction that uses it.
 */
usedAt: Site | null, isArgument: boolean,
/**
 * An index into the report's `variables`; `null` for a callee save.
 */
variable: number | null, };

/**
 * The stores and reloads of one variable or, without a name, of what one line computes.
 */
export type SpilledVariable = {
/**
 * `sum`, `acc[]`, `value from blur.c:19`, `argument in rdi`, `slot 3`.
 */
name: string, naming: Naming,
/**
 * The slots in which it waits, costliest first.
 */
slots: Array<FrameIndex>, storeInstructions: number, reloadInstructions: number,
/**
 * Stores and reloads executed, in the summary's `costUnit`.
 */
cost: number,
/**
 * As a slot's. Variables are ranked by it.
 */
weightedCost: number, definedAt: Site | null,
/**
 * Its most frequent access.
 */
hottest: Site,
/**
 * What keeps it out of a register, if that shows in the input.
 */
constraint: Constraint | null,
/**
 * Where it is made and used, and the constraint, in sentences.
 */
why: string, };

export type StackObject = { index: FrameIndex,
/**
 * The `alloca` it came from, or empty.
 */
name: string, kind: ObjectKind, offset: number, size: number, alignment: number,
/**
 * Which stack it is on, if not the default one: `sgpr-spill`, `scalable-vector`.
 */
stackId: string | null,
/**
 * Without its `$`.
 */
calleeSavedRegister: string | null,
/**
 * Its place in the block of locals that an earlier pass laid out.
 */
localOffset: number | null,
/**
 * The remaining keys, each as `, key: value`.
 */
otherKeys: string, };

export type StatedTotal = {
/**
 * With its unit.
 */
what: string,
/**
 * The key or comment that states it.
 */
key: string, ours: number, theirs: number,
/**
 * Why they differ, if they do.
 */
explanation: string | null, };

export type Storage = "memory" | "lanes" | "register";

export type Successor = { block: BlockId,
/**
 * Relative to the block's other successors. LLVM's sum to `0x80000000`.
 */
weight: number | null, };

/**
 * A function's row in the module overview.
 */
export type Summary = { basis: Bases, name: string, instructions: Known<number>, slots: Known<number>, storeInstructions: Known<number>, reloadInstructions: Known<number>,
/**
 * Of both kinds, those inside a loop.
 */
instructionsInLoops: Known<number>,
/**
 * The size of the slots that are in memory.
 */
memoryBytes: Known<number>,
/**
 * Stores and reloads executed, in `costUnit`.
 */
cost: Known<number>,
/**
 * The cost of its costliest slot.
 */
worstSlotCost: Known<number>,
/**
 * What its frequencies and costs count.
 */
costUnit: CostUnit,
/**
 * Whether its costs rest on a guess of some loop's trips.
 */
guessedTrips: boolean,
/**
 * `cost` by kind of storage, with the accesses to private arrays beside it.
 */
traffic: Known<SpillTraffic>,
/**
 * On a GPU, the scratch memory that is no spill.
 */
arrayBytes: Known<number>,
/**
 * `null` for a function that is no GPU kernel.
 */
occupancy: Known<Occupancy> | null,
/**
 * Whether the input lacks the function's start or end, so that all figures are of a part.
 */
isExcerpt: boolean,
/**
 * Why the counts, or else the slots, are unknown.
 */
unknownBecause: string | null,
/**
 * Why the function could not be read, if so.
 */
error: string | null, };

export type Table = { csv: string, markdown: string, };

export type Tables = { functions: Table, comparison: Table,
/**
 * One for each function.
 */
slots: Array<Table>, loops: Array<Table>, variables: Array<Table>, };

export type Totals = { columns: Array<string>, rows: Array<Array<number | string | null>>, };

export type Traffic = { stores: number, reloads: number, };

/**
 * An update in place is both a reload and a store.
 */
export type Transfers = { stores: number, reloads: number,
/**
 * In both directions, for one thread.
 */
bytes: number, };

export type Trend = "worse" | "unclear" | "better" | "same";

export type TripsFrom = "code" | "profile" | "user" | "guess";

/**
 * A register file. Only some GPUs have a vector one.
 */
export type ValueClass = "scalar" | "vector";

/**
 * Only values of one kind share a slot.
 */
export type ValueKind = "integer" | "array";

export type VariableChange = { name: string,
/**
 * Its weighted cost in either build.
 */
before: number, after: number, };

export type Verdict = "proved" | "violated" | "unknown";

export type Verified = { functions: Array<VerifiedFunction>, };

export type VerifiedFunction = { name: string, verdict: Verdict,
/**
 * Why the verdict is unknown.
 */
reason: string | null,
/**
 * The violations or, if there is none, what kept the checker from a proof.
 */
findings: Array<Finding>,
/**
 * How many of the before function's instructions read a spill slot.
 */
reloads: number, };

export type VerifiedHistory = {
/**
 * LLVM's short name for the first pass that is violated.
 */
firstWrong: string | null, passes: Array<VerifiedPass>,
/**
 * The other passes from allocation on that changed the code, in ways that the checker cannot follow.
 */
unchecked: Array<string>, name: string, verdict: Verdict,
/**
 * Why the verdict is unknown.
 */
reason: string | null,
/**
 * The violations or, if there is none, what kept the checker from a proof.
 */
findings: Array<Finding>,
/**
 * How many of the before function's instructions read a spill slot.
 */
reloads: number, };

export type VerifiedLog = {
/**
 * As `Document::notes`, so the compiler's own error comes first.
 */
notes: Array<string>, functions: Array<VerifiedHistory>, };

export type VerifiedPass = {
/**
 * LLVM's short name.
 */
pass: string,
/**
 * As `super::PassRun::covers`.
 */
covers: string, name: string, verdict: Verdict,
/**
 * Why the verdict is unknown.
 */
reason: string | null,
/**
 * The violations or, if there is none, what kept the checker from a proof.
 */
findings: Array<Finding>,
/**
 * How many of the before function's instructions read a spill slot.
 */
reloads: number, };
