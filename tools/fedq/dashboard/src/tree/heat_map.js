// The columns of the heat map: one for each sub-cluster, less those that have nothing of a label.
import { cellStanding } from "../data/standing.js";
import { STANDING_SIGNS, stateBadge } from "../widgets/badges.js";
import { el } from "../widgets/dom.js";
import { amountText, briefAmountText } from "../widgets/units.js";
import { nameWidth } from "./grid.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Health, SubCluster } from "../data/replies.js" */
/** @import { Columns } from "./grid.js" */

/** @type {Record<string, string>} */
const CELL_MEANINGS = {
  below: "Below its ideal",
  borrowing: "Borrows above its ideal",
  waiting: "At its ideal, waiting",
  spare: "Borrows within its ideal",
  unlabelled: "Unlabelled work",
  met: "Served",
  idle: "Idle",
};
/** A cell is a shade stronger for each of these parts of its queue that its distance to the ideal exceeds. */
const SHADE_STEPS = [0, 0.05, 0.25];
/** A column narrower than the first has shorter figures, so that more sub-clusters are in sight. */
const ROOMY_COLUMN = 104;
const NARROWEST_COLUMN = 54;
/** What a character of a heading needs, on each of its two lines. */
const HEADING_CHARACTER_WIDTH = 7;

/**
 * @param {SubCluster[]} subClusters
 * @param {number} room
 */
function heatColumnWidth(subClusters, room) {
  const longest = Math.max(...subClusters.map(({ id }) => id.length));
  const heading = Math.min(ROOMY_COLUMN, (longest / 2 + 2) * HEADING_CHARACTER_WIDTH);
  return Math.floor(Math.max(NARROWEST_COLUMN, heading, (room - nameWidth(room)) / (subClusters.length || 1)));
}

/**
 * @param {Fleet} fleet
 * @param {number} resource
 * @param {Health | null} health
 * @param {number} room The width of the grid.
 * @returns {Columns}
 */
export function heatColumns(fleet, resource, health, room) {
  const name = fleet.resources[resource];
  const stale = new Set(health?.subClusters.filter(({ state }) => state === "stale").map(({ id }) => id));
  const loaded = new Set(fleet.queues[0].cells.map((cell) => cell.subCluster));
  const positions = [...fleet.subClusters.keys()]
    .filter((position) => fleet.label === "" || fleet.hasNodes(position) || loaded.has(position));
  const subClusters = positions.map((position) => fleet.subClusters[position]);
  const width = heatColumnWidth(subClusters, room);
  const isDense = width < ROOMY_COLUMN;
  return {
    kind: isDense ? "heat.dense" : "heat",
    count: subClusters.length,
    width,
    heading(column) {
      const { id, capacity } = subClusters[column - 1];
      return el("div.cell", { title: id }, el("span", {}, id),
        stale.has(id) ? stateBadge("stale") : !isDense && el("small", {}, amountText(capacity[resource], name)));
    },
    cells({ queue }) {
      const cells = new Map(queue.cells.map((cell) => [cell.subCluster, cell]));
      const size = Math.max(queue.used[resource], queue.ideal[resource]);
      return (column) => {
        const cell = cells.get(positions[column - 1]);
        const { id } = subClusters[column - 1];
        const box = stale.has(id) ? "div.cell.stale" : "div.cell";
        if (!cell) return el(box, { "aria-label": CELL_MEANINGS.idle });
        const { kind, amount } = cellStanding(queue, cell, resource);
        const [used, pending, ideal] = [cell.used, cell.pending, cell.ideal].map((vector) => vector[resource]);
        const shade = SHADE_STEPS.filter((part) => Math.abs(used - ideal) > part * size).length;
        const unlabelled = cell.unlabelled?.[resource] ?? 0;
        const title = `${CELL_MEANINGS[kind]} in ${id}: used ${amountText(used, name)}` +
          (unlabelled > 0 ? ` (${amountText(unlabelled, name)} unlabelled), ` : ", ") +
          `pending ${amountText(pending, name)}, ideal ${amountText(ideal, name)}` +
          (stale.has(id) ? " (stale data)" : "");
        return el(`${box}.${kind}.shade-${shade}`, { title },
          STANDING_SIGNS[kind], shade > 0 && " " + (isDense ? briefAmountText : amountText)(amount, name));
      };
    },
    legend: () => /** @type {const} */ (["below", "borrowing", "waiting", "spare", "unlabelled", "met"])
      .filter((kind) => kind !== "unlabelled" || fleet.queues[0].unlabelled)
      .map((kind) => el("span", {}, el(`span.swatch.${kind}.shade-2`, {}, STANDING_SIGNS[kind]), CELL_MEANINGS[kind])),
  };
}
