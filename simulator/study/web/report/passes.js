// A frame's passes and draws.

import { html, svg } from "../dom.js";
import { COLORS, canvas, caption, figure, ticks } from "../figure.js";
import { exact, largest, ratio, scaled } from "../format.js";
import { table } from "../table.js";
import { count, counterColumn, TRAFFIC } from "./model.js";

const WORK_COLUMNS = [
  counterColumn("Primitives", "primitives.assembled"),
  counterColumn("Rasterised", "fragments.rasterized"),
  counterColumn("Shaded", "fragments.shaded"),
  counterColumn("DRAM", ...TRAFFIC),
  counterColumn("Energy", "energy.total_pj"),
];

/** @type {import("../table.js").Column<Pass>[]} */
const PASS_COLUMNS = [
  { title: "Pass", value: (pass) => pass.number },
  {
    title: "Target",
    value: ({ width, height, shown }) =>
      width === 0 ? "none" : `${width}×${height}${shown ? ",\u00a0screen" : ""}`,
  },
  {
    title: "Tile",
    value: ({ tiles }) =>
      tiles ? `${tiles.tile_size}×${tiles.tile_height ?? tiles.tile_size}` : "–",
  },
  { ...counterColumn("Cycles", "cycles"), bar: true },
  counterColumn("Draws", "commands.draws"),
  ...WORK_COLUMNS,
  { title: "Bottleneck", value: (pass) => pass.bottleneck },
];

/** @type {import("../table.js").Column<Draw>[]} */
const DRAW_COLUMNS = [
  { title: "Draw", value: (draw) => draw.number },
  { title: "Pass", value: (draw) => draw.pass },
  { title: "Program", value: (draw) => draw.program },
  { ...counterColumn("Core cycles", "core_cycles.total"), bar: true },
  counterColumn("Vertices", "vertices.shaded"),
  ...WORK_COLUMNS,
  counterColumn("Samples", "operations.samples"),
];

/**
 * A lane for each phase, in which a pass has one colour, and a lane for whose cycles they are.
 * @param {Inside} inside
 */
function phasesFigure({ passes, previousEnd, end: ownEnd }) {
  const [width, left, right] = [1320, 72, 24];
  const end = largest([ownEnd, ...passes.flatMap((pass) => [pass.geometry[1], pass.raster[1]])]);
  const x = (/** @type {number} */ cycle) => left + ratio(cycle, end) * (width - left - right);
  const colors = [COLORS.blue, COLORS.orange, COLORS.green, COLORS.purple];
  const lanes = /** @type {const} */ (["geometry", "raster"]).flatMap((phase, lane) => {
    const y = lane * 28;
    const spans = passes.map(({ number, [phase]: [from, to] }) => {
      const tip = `Pass ${number}, ${phase} phase: cycles ${exact(from)} to ${exact(to)}`;
      const length = to > from ? Math.max(1, x(to) - x(from)) : 0;
      return svg(
        "g",
        { "data-tip": tip, fill: colors[number % colors.length] },
        svg("rect", { x: x(from), y, width: length, height: 22, rx: 2 }),
        length > 24 && svg("g", { fill: "#fff" }, caption(x(from) + 6, y + 11, `${number}`)),
      );
    });
    return [caption(left - 8, y + 11, phase, "end"), ...spans];
  });
  /** @type {(name: string, from: number, to: number, opacity: number) => Element | false} */
  const frameSpan = (name, from, to, opacity) =>
    to > from &&
    svg(
      "g",
      { "data-tip": `Cycles ${exact(from)} to ${exact(to)} count for the ${name} frame.` },
      svg("rect", { x: x(from), y: 56, width: x(to) - x(from), height: 22, rx: 2, opacity }),
      x(to) - x(from) > 60 && caption(x(from) + 6, 67, name),
    );
  const frames = [
    caption(left - 8, 67, "frame", "end"),
    frameSpan("previous", 0, previousEnd, 0.06),
    frameSpan("current", previousEnd, ownEnd, 0.16),
    previousEnd > 0 &&
      svg("rect", { id: "previous-end", x: x(previousEnd) - 1, width: 2, height: 84 }),
  ];
  const grid = ticks(end, 10).flatMap((cycle) => [
    svg("rect", { x: x(cycle), width: 1, height: 84, opacity: 0.12 }),
    caption(x(cycle), 94, scaled(cycle), "middle", 0.65),
  ]);
  const title = "Phases of each pass, in cycles from the first command";
  return figure(title, canvas(width, 102, grid, lanes, frames));
}

/**
 * @param {View} view
 * @param {(program: number) => void} showProgram
 */
export function passesSection({ scope, inside, insideFrame }, showProgram) {
  const { passes, draws } = inside;
  const totals = scope.run.frames.find(([index]) => index === insideFrame)?.[1];
  /** @type {(listed: number, noun: string, ...keys: string[]) => HTMLElement | false} */
  const shortfall = (listed, noun, ...keys) => {
    const all = totals ? count(totals, ...keys) : 0;
    const text = `These are the ${exact(listed)} costliest of ${exact(all)} ${noun}.`;
    return listed > 0 && listed < all && html("p", { class: "muted" }, text);
  };
  const elsewhere = `This report has only the counters of frame ${scope.frame}. The tiles, passes, draws and shaders are those of frame ${insideFrame}.`;
  return [
    html("h2", {}, `Passes and draws of frame ${insideFrame}`),
    scope.frame !== null &&
      scope.frame !== insideFrame &&
      html("p", { class: "notice" }, elsewhere),
    phasesFigure(inside),
    table(PASS_COLUMNS, passes),
    shortfall(passes.length, "passes", "commands.passes", "commands.transfers"),
    draws.length > 0 && table(DRAW_COLUMNS, draws, { pick: (draw) => showProgram(draw.program) }),
    shortfall(draws.length, "draws", "commands.draws"),
  ];
}
