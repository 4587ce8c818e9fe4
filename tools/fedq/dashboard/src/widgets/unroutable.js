// Work that a what-if has left with nowhere to go.
import { el } from "./dom.js";
import { namedAmountText, namesText } from "./units.js";
/** @import { UnroutableWork } from "../data/replies.js" */

/** @param {UnroutableWork[]} all */
export function unroutableList(all) {
  return el("ul.unroutable", {}, all.map(({ queue, subCluster, want, reason }) => {
    const amounts = Object.entries(want).map(([resource, amount]) => namedAmountText(amount, resource));
    return el("li", {}, el("b", {}, queue), `: ${namesText(amounts)} from ${subCluster}.`, reason && ` Why: ${reason}.`);
  }));
}
