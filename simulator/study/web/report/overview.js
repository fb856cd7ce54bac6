// The first screen: the picture, what limits it, and where cycles, bytes and energy go.

import { html } from "../dom.js";
import { COLORS, figure } from "../figure.js";
import { costChange, percent, scaled } from "../format.js";
import { barChart } from "./bars.js";
import { framesFigure } from "./frames.js";
import { count, group, meaning, quantity, TRAFFIC } from "./model.js";
import { pictureCard } from "./picture.js";

/** @typedef {Omit<import("./bars.js").Bar, "color">} Measure */

/**
 * @param {string} name
 * @param {string[]} keys
 * @returns {Measure}
 */
function measure(name, ...keys) {
  const show = (/** @type {number} */ value) => quantity(keys[0], value);
  return { name, tip: meaning(...keys), value: (scope) => count(scope, ...keys), show };
}

/** @type {Measure[]} */
const HEADLINES = [
  measure("Cycles", "cycles"),
  {
    name: "Time",
    tip: "Cycles over the clock, plus the window system's cost.",
    value: (scope) => scope.timeUs,
    show: (us) => scaled(us * 1e-6, "s"),
  },
  measure("Energy", "energy.total_pj"),
  measure("Fragments shaded", "fragments.shaded"),
  measure("DRAM traffic", ...TRAFFIC),
  measure("Partial renders", "partial_renders"),
];

const ABANDONED = "These figures are not sound: a shader never ended, and its draw was abandoned.";

/** @param {View} view */
function verdictCard({ scope, baseline }) {
  const figures = HEADLINES.map(({ name, tip, value, show }) => {
    const difference = baseline && costChange(value(scope), value(baseline));
    const amount = html("strong", {}, show(value(scope)), difference);
    return html(
      "div",
      { "data-tip": tip, tabindex: 0 },
      html("span", { class: "muted" }, name),
      amount,
    );
  });
  const isAbandoned = count(scope, "commands.abandoned_draws") > 0;
  const identify = (/** @type {Scope} */ { run, label }) =>
    `${run.name}, ${label}, on ${run.gpuName}`;
  return html(
    "div",
    { id: "verdict", class: "card" },
    html("p", { class: "muted" }, [identify(scope), scope.run.note].filter(Boolean).join(" · ")),
    html("p", { class: "verdict" }, isAbandoned ? ABANDONED : scope.bottleneck),
    html("div", { class: "figures" }, figures),
    baseline &&
      html(
        "p",
        { class: "muted against" },
        `Against ${identify(baseline)}. ${baseline.bottleneck}`,
      ),
  );
}

/** @param {View} view */
function unitsFigure(view) {
  const busiest = Math.max(...view.scope.shares);
  const bars = view.scope.run.units.map(([key, name], index) => ({
    name: name.replace(/^the /, ""),
    tip: meaning(key),
    color: view.scope.shares[index] === busiest ? COLORS.orange : COLORS.blue,
    value: (/** @type {Scope} */ scope) => scope.shares[index],
    show: percent,
  }));
  return figure(
    "How busy each unit is",
    barChart(view, bars, { width: 640, step: view.baseline ? 24 : 27, full: 1 }),
  );
}

/**
 * A bar for each counter of a group, named by the end of its key.
 * @param {string} name
 * @param {(key: string) => string} color
 */
function groupBars(name, color, prefix = "") {
  return group(name).map((key) => {
    const words = key
      .slice(name.length + 1)
      .replace(/_pj$/, "")
      .replaceAll("_", " ");
    const label =
      prefix +
      words.replace("color", "colour").replace(/\b(alu|dram)\b/, (word) => word.toUpperCase());
    return { ...measure(label, key), color: color(key) };
  });
}

/** @type {[color: string, name: string][]} */
const CAUSE_COLORS = [
  [COLORS.green, "issued"],
  [COLORS.blue, "unit was busy"],
  [COLORS.orange, "latency"],
  [COLORS.purple, "no warp"],
];

/** @param {string} key */
function causeColor(key) {
  if (key.includes(".issue_")) return COLORS.green;
  if (key.endsWith("_busy")) return COLORS.blue;
  return key.endsWith(".idle") ? COLORS.purple : COLORS.orange;
}

/**
 * @param {View} view
 * @param {(frame: number) => void} goTo
 */
export function overviewSection(view, goTo) {
  const causes = groupBars("core_cycles", causeColor);
  const reads = groupBars("dram.read", () => COLORS.blue, "read ");
  const writes = groupBars("dram.write", () => COLORS.orange, "write ");
  const energies = groupBars("energy", () => COLORS.green);
  const side = html("div", { class: "stack side" }, verdictCard(view), unitsFigure(view));
  return [
    html("div", { class: "columns" }, pictureCard(view), side),
    view.scope.run.frameCount > 1 && framesFigure(view, goTo),
    html(
      "div",
      { class: "columns" },
      figure("Core cycles by cause", barChart(view, causes, { colors: CAUSE_COLORS })),
      figure("DRAM traffic by class", barChart(view, [...reads, ...writes])),
      figure("Energy by class", barChart(view, energies)),
    ),
  ];
}
