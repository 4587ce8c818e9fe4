// Who gains and who loses in a what-if.
import { notice } from "../frame/notices.js";
import { el } from "../widgets/dom.js";
import { table } from "../widgets/figures.js";
import { queueLink } from "../widgets/queue_link.js";
import { amountText, clockText, counted, namesText } from "../widgets/units.js";
import { unroutableList } from "../widgets/unroutable.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Changes } from "../data/replies.js" */
/** @import { Child } from "../widgets/dom.js" */

/** @typedef {{changes: Changes, premise: string[], fleet: Fleet, time: Date}} Outcome */
/** @typedef {{path: string, removed: boolean, before: number, after: number}} Shift */

const MOST_SHIFTS = 100;

/**
 * The global changes of one quantity, largest first.
 * @param {Changes} changes
 * @param {string} resource
 * @param {string} quantity
 * @returns {Shift[]}
 */
function shiftsOf({ comparison }, resource, quantity) {
  return comparison.queues.flatMap(({ path, status, changes }) => changes
    .filter((one) => one.subCluster === undefined && one.resource === resource && one.quantity === quantity)
    .map(({ before, after }) => ({ path, removed: status === "removed", before, after })))
    .sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
}

/**
 * @param {string} title
 * @param {Shift[]} shifts
 * @param {string} resource
 * @param {string} whenEmpty
 * @param {boolean} addsUp Whether no queue among them holds another.
 */
function shiftTable(title, shifts, resource, whenEmpty, addsUp = true) {
  const text = (/** @type {number} */ amount) => amountText(amount, resource);
  const rows = shifts.slice(0, MOST_SHIFTS).map(({ path, removed, before, after }) => [
    queueLink(path), text(before), removed ? "gone" : text(after),
    after > before ? el("b.gain", {}, "+" + text(after - before)) : el("b.loss", {}, "−" + text(before - after)),
  ]);
  const total = shifts.reduce((sum, { before, after }) => sum + Math.abs(after - before), 0);
  const extent = counted(shifts.length, "queue") + (addsUp ? `, ${text(total)} in all` : "");
  return el("section", { "aria-label": title },
    el("h3", {}, title, shifts.length > 0 && el("span.quiet", {}, " · " + extent)),
    rows.length > 0 ? table(["Queue", "Now", "Then", "Change"], rows) : el("p.quiet", {}, whenEmpty),
    shifts.length > rows.length && el("p.quiet", {}, `These are the ${rows.length} largest. Search to find others.`));
}

/**
 * @param {Outcome} outcome
 * @param {Fleet} current
 * @param {string} resource
 * @param {(path: string) => boolean} isSought
 * @returns {Child[]}
 */
export function outcomeView({ changes, premise, fleet, time }, current, resource, isSought) {
  // A file may add queues, so the present tree does not know every parent.
  const parents = new Set(shiftsOf(changes, resource, "ideal").map(({ path }) => path.replace(/\.[^.]*$|^root$/, "")));
  const isLeaf = (/** @type {Shift} */ { path }) =>
    !parents.has(path) && fleet.isLeaf(fleet.ids.get(path) ?? fleet.queues.length);
  const sought = (/** @type {string} */ quantity) =>
    shiftsOf(changes, resource, quantity).filter(({ path }) => isSought(path));
  const ideals = sought("ideal").filter(isLeaf);
  const unroutable = changes.unroutableWork.filter(({ queue }) => isSought(queue));
  const alsoMoved = fleet.resources.filter((name) => name !== resource && shiftsOf(changes, name, "ideal").length > 0);
  return [
    el("h2", {}, `If ${premise.join(", and ")}`),
    el("p.quiet", {}, `The ideal ${resource} of each leaf`, fleet.label && ` in the partition ${fleet.label}`,
      `, against the state at ${clockText(time)}.`,
      current !== fleet && " The state has changed since.",
      alsoMoved.length > 0 && ` Ideals of ${namesText(alsoMoved)} change: switch the resource to see them.`),
    el("div", {}, changes.warnings.map((warning) => notice("warning", "Warning.", warning))),
    unroutable.length > 0 && el("section", { "aria-label": "Nowhere to go" },
      el("h3", {}, "Nowhere to go"), unroutableList(unroutable)),
    el("div.shifts", {},
      shiftTable("Who loses", ideals.filter(({ before, after }) => after < before), resource, "Nobody loses."),
      shiftTable("Who gains", ideals.filter(({ before, after }) => after > before), resource, "Nobody gains."),
      shiftTable("Guarantees that change", sought("guaranteed"), resource, "None changes.", false)),
  ];
}
