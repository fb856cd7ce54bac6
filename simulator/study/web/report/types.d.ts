// What `src/report` writes into the page.

interface ReportData {
  counters: { key: string; unit: string; meaning: string }[];
  runs: Run[];
  /** Whether the second run opens against the first. */
  compares: boolean;
}

interface Run {
  name: string;
  note: string;
  gpuName: string;
  /** A value is `null` if the run did not record it. */
  gpu: [key: string, value: string | null][];
  /** Empty if the run did not record it. */
  area: [part: string, mm2: number][];
  absentCounters: string[];
  units: [key: string, name: string][];
  frameCount: number;
  total: Totals;
  frames: [index: number, totals: Totals][];
  insides: Record<number, Inside>;
  pictures: Record<number, string>;
  programs: { program: number; shaders: Listing[] }[];
}

/** Anything with counts, which are in the order of `ReportData.counters`. */
interface Counted {
  counts: number[];
}

interface Totals extends Counted {
  timeUs: number;
  powerW: number;
  bottleneck: string;
  /** How busy each of `Run.units` was. */
  shares: number[];
}

interface Inside {
  /** When the previous frame and this one end, in cycles from this one's first command. */
  previousEnd: number;
  end: number;
  passes: Pass[];
  draws: Draw[];
  shaders: Shader[];
}

interface Pass extends Counted {
  number: number;
  width: number;
  height: number;
  shown: boolean;
  geometry: [start: number, end: number];
  raster: [start: number, end: number];
  bottleneck: string;
  tiles: TileMap | null;
}

interface Draw extends Counted {
  pass: number;
  number: number;
  program: number;
}

type TileCount = "cycles" | "primitives" | "rasterized" | "shaded" | "dram_bytes";

interface TileMap extends Record<TileCount, number[]> {
  tile_size: number;
  tile_height?: number;
  columns: number;
  rows: number;
}

interface Shader {
  program: number;
  role: string;
  registers: number;
  occupancy: number;
  warps: number;
  invocations: number;
  cycles: number;
  lines: { line: number; source_line: number; issued: number; cycles: number }[];
}

interface Listing {
  role: string;
  glsl: string;
  tgsi: string;
  gp4: string;
}

/** One frame of a run, or the mean of its frames. */
interface Scope extends Totals {
  run: Run;
  /** `null` for the mean. */
  frame: number | null;
  label: string;
}

/** What the page shows. */
interface View {
  scope: Scope;
  baseline: Scope | null;
  /** The nearest frame whose passes, draws and shaders the report has. */
  insideFrame: number;
  inside: Inside;
}
