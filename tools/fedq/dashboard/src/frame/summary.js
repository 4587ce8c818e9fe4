// The tiles above the views.
import { queueStanding } from "../data/standing.js";
import { el } from "../widgets/dom.js";
import { MEMORY, amountText, counted, namedAmountText, namesText, percentText } from "../widgets/units.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Status } from "../data/status.js" */

/**
 * @param {string} label
 * @param {string} value
 * @param {string} remark
 * @param {string} [tone]
 */
function tile(label, value, remark, tone = "plain") {
  return el(`div.panel.tile.tone-${tone}`, {}, el("h2", {}, label), el("strong", {}, value), el("span", {}, remark));
}

/**
 * @param {Fleet} fleet
 * @param {Status} status
 */
function subClusterTile(fleet, { health, silence }) {
  if (!health) {
    const withNodes = fleet.subClusters.filter((_, position) => fleet.hasNodes(position)).length;
    return fleet.label ? tile("Sub-clusters", String(withNodes), "with nodes in this partition")
      : tile("Sub-clusters", String(fleet.subClusters.length), "in this solution");
  }
  if (silence) return tile("Sub-clusters", "Unknown", "the service does not answer", "bad");
  const count = (/** @type {string} */ state) => health.subClusters.filter((one) => one.state === state).length;
  const trouble = ["down", "stale", "waiting"].filter(count).map((state) => `${count(state)} ${state}`);
  return tile("Sub-clusters", `${count("fresh")} of ${health.subClusters.length} fresh`,
    trouble.join(", ") || "all data is current", trouble.length > 0 ? "bad" : "plain");
}

/**
 * @param {Fleet} fleet
 * @param {number} resource
 * @param {Status} status
 */
export function summaryTiles(fleet, resource, status) {
  const text = (/** @type {number} */ amount) => amountText(amount, fleet.resources[resource]);
  const capacity = fleet.subClusters.reduce((sum, subCluster) => sum + subCluster.capacity[resource], 0);
  const root = fleet.queues[0];
  const totals = { short: { count: 0, amount: 0 }, borrowing: { count: 0, amount: 0 } };
  let preempt = 0;
  let unpreemptable = 0;
  for (const [id, queue] of fleet.queues.entries()) {
    if (!fleet.isLeaf(id)) continue;
    preempt += queue.preempt[resource];
    unpreemptable += queue.unpreemptable[resource];
    const { kind, amount } = queueStanding(queue, resource);
    if (kind !== "short" && kind !== "borrowing") continue;
    totals[kind].count += 1;
    totals[kind].amount += amount;
  }
  const { short, borrowing } = totals;
  const used = root.used[resource];
  const isDivided = fleet.overview.fairness !== "memory" || fleet.resources[resource] === MEMORY;
  const othersShort = fleet.resources.filter((_, other) => root.short[other] > 0);
  const noneShort = !isDivided ? "only memory is guaranteed"
    : othersShort.length > 0 ? `but some are short of ${namesText(othersShort)}` : "none waits within guarantee and ideal";
  const unlabelled = root.unlabelled?.[resource] ?? 0;
  const ofRunning = used > 0 ? `${percentText(preempt, used)} of what runs` : "nothing runs";
  const outOfReach = unpreemptable === preempt ? "all of it" : text(unpreemptable);
  return [
    tile("In use", percentText(used, capacity),
      `of ${namedAmountText(capacity, fleet.resources[resource])}; ${text(root.pending[resource])} pending` +
      (unlabelled > 0 ? `; ${text(unlabelled)} unlabelled` : "")),
    tile("Short of guarantee", counted(short.count, "queue"),
      short.count > 0 ? `by ${text(short.amount)} in all` : noneShort,
      short.count > 0 ? "short" : "plain"),
    tile("Borrowing", counted(borrowing.count, "queue"),
      borrowing.count > 0 ? `${text(borrowing.amount)} above guarantee` : "none is above its guarantee"),
    tile("To preempt", text(preempt),
      unpreemptable > 0 ? `${ofRunning}; preemption is off for ${outOfReach}` : ofRunning),
    subClusterTile(fleet, status),
  ];
}
