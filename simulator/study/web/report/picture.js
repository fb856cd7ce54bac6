// The frame's picture, and heat maps of its tiles.

import { html, menu, refill, svg } from "../dom.js";
import { canvas, caption, figure } from "../figure.js";
import { largest, ratio, scaled } from "../format.js";
import { nearest } from "./model.js";

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {TileCount} count
 * @property {string} meaning
 * @property {string} [unit]
 * @property {boolean} [perPixel]
 */

/** @type {Layer[]} */
const LAYERS = [
  { name: "Cycles", count: "cycles", meaning: "cycles that a tile adds to the raster phase" },
  {
    name: "Overdraw",
    count: "rasterized",
    meaning: "fragments rasterised a pixel",
    perPixel: true,
  },
  { name: "Shaded", count: "shaded", meaning: "fragments shaded a pixel", perPixel: true },
  { name: "Traffic", count: "dram_bytes", meaning: "DRAM traffic of a tile", unit: "B" },
  { name: "Primitives", count: "primitives", meaning: "primitives in a tile's list" },
];

/** From dark to light, so that it also reads in grey. */
const RAMP = [
  [22, 16, 66],
  [104, 28, 128],
  [190, 56, 110],
  [244, 124, 54],
  [252, 236, 130],
];

const PICTURE_WIDTH = 640;

/**
 * Stays as it is from frame to frame.
 * @type {Layer | null}
 */
let chosenLayer = null;

/** @param {number} share */
function heatColor(share) {
  const position = share * (RAMP.length - 1);
  const low = Math.min(RAMP.length - 2, Math.floor(position));
  const mixed = RAMP[low].map((from, i) => from + (RAMP[low + 1][i] - from) * (position - low));
  return `rgb(${mixed.map(Math.round).join(",")})`;
}

/**
 * The tiles of some passes of one size, summed, as rectangles of pixels from the top left. Passes
 * whose tiles differ from the first one's are left out.
 * @param {Pass[]} passes
 */
function tilesOf(passes) {
  const all = passes.flatMap((pass) => pass.tiles ?? []);
  if (all.length === 0) return [];
  const [{ width, height }, { tile_size: size, tile_height: tall = size }] = [passes[0], all[0]];
  const maps = all.filter((map) => map.tile_size === size && (map.tile_height ?? size) === tall);
  const { columns, cycles } = maps[0];
  return cycles.map((_, index) => {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    const [x, above] = [column * size, Math.min(height, (row + 1) * tall)];
    const box = {
      x,
      y: height - above,
      width: Math.min(size, width - x),
      height: above - row * tall,
    };
    const value = (/** @type {Layer} */ layer) => {
      const sum = maps.reduce((sum, map) => sum + (map[layer.count][index] ?? 0), 0);
      return layer.perPixel ? ratio(sum, box.width * box.height) : sum;
    };
    return { name: `Tile ${column}, ${row}`, box, value };
  });
}

/**
 * @param {Layer} layer
 * @param {number} most
 * @param {number} y
 */
function heatScale(layer, most, y) {
  const swatch = (/** @type {unknown} */ _, /** @type {number} */ step) =>
    svg("rect", { x: 14 + step * 5, y: y - 5, width: 5.5, height: 10, fill: heatColor(step / 31) });
  const text = `${scaled(most, layer.unit)} ${layer.meaning}`;
  return [caption(0, y, "0"), ...Array.from({ length: 32 }, swatch), caption(182, y, text)];
}

/**
 * @param {Pass[]} passes
 * @param {string | undefined} png
 * @param {Layer | null} layer
 * @param {string} remark
 */
function pictureChart(passes, png, layer, remark) {
  const { width, height } = passes[0] ?? { width: 4, height: 3 };
  const zoom = Math.min(ratio(PICTURE_WIDTH, width), ratio(480, height));
  const tiles = tilesOf(passes);
  const most = layer ? largest(tiles.map((tile) => tile.value(layer))) : 0;
  const marks = tiles.map(({ name, box, value }) => {
    const facts = LAYERS.map((each) => `${each.name}: ${scaled(value(each), each.unit)}`);
    const paint = layer ? { fill: heatColor(ratio(value(layer), most)) } : { opacity: 0 };
    return svg("rect", { ...box, ...paint, "data-tip": [name, ...facts].join("\n") });
  });
  const scene = svg(
    "g",
    { transform: `translate(${(PICTURE_WIDTH - width * zoom) / 2}) scale(${zoom})` },
    svg("rect", { width, height, opacity: 0.08 }),
    png && svg("image", { width, height, href: `data:image/png;base64,${png}` }),
    svg("g", { class: "tiles", opacity: png ? 0.75 : 1, "shape-rendering": "crispEdges" }, marks),
  );
  const y = height * zoom + 16;
  const note = caption(PICTURE_WIDTH, y, remark, "end", 0.65);
  return canvas(PICTURE_WIDTH, y + 8, scene, layer && heatScale(layer, most, y), note);
}

/** @param {View} view */
export function pictureCard({ scope, inside, insideFrame }) {
  const card = html("div", { id: "picture", class: "stack" });
  const [pictureFrame, png] = nearest(scope.run.pictures, insideFrame) ?? [];
  const last = inside.passes.findLast((pass) => pass.shown);
  const shown = inside.passes.filter(
    ({ shown, width, height }) => shown && width === last?.width && height === last.height,
  );
  const others = inside.passes.filter(
    (pass) => pass.tiles && !(shown.length === 1 && pass === last),
  );
  /** @type {[Pass[], string][]} */
  const choices = others.map((pass) => [
    [pass],
    `Pass ${pass.number}, ${pass.width}×${pass.height}`,
  ]);

  /** @param {Pass[]} passes */
  const show = (passes) => {
    const hasTiles = passes.some((pass) => pass.tiles);
    const picture = passes.every((pass) => pass.shown) ? png : undefined;
    const layer = hasTiles ? (chosenLayer ?? (picture ? null : LAYERS[0])) : null;
    const buttons = [null, ...LAYERS].map((each) => {
      const click = () => {
        chosenLayer = each;
        show(passes);
      };
      const name = each?.name ?? "Picture";
      const state = {
        "aria-pressed": String(each === layer),
        disabled: each ? !hasTiles : !picture,
      };
      return html("button", { id: `layer-${name.toLowerCase()}`, click, ...state }, name);
    });
    let remark = picture ? "" : "no picture";
    if (picture && pictureFrame !== insideFrame) remark = `picture of frame ${pictureFrame}`;
    const targets =
      choices.length > 0 && menu("target", "", [[shown, "Screen"], ...choices], passes, show);
    const whole = figure(
      `Frame ${insideFrame}`,
      pictureChart(passes, picture, layer, remark),
      targets,
    );
    whole.append(html("div", { class: "controls layers" }, buttons));
    refill(card, whole);
  };
  show(shown.length > 0 || choices.length === 0 ? shown : choices[choices.length - 1][0]);
  return card;
}
