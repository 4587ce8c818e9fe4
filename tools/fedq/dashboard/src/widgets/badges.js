// The badges for a queue's standing and a sub-cluster's state.
import { el } from "./dom.js";
import { amountText } from "./units.js";
/** @import { SubClusterHealth } from "../data/replies.js" */
/** @import { Standing } from "../data/standing.js" */

/** Every colour comes with one of these. */
export const STANDING_SIGNS = {
  short: "▼", below: "▼", borrowing: "▲", waiting: "▽", spare: "△", met: "✓", idle: "",
};

/**
 * @param {Standing} standing Of a queue.
 * @param {string} resource
 */
export function standingBadge({ kind, amount }, resource) {
  const word = kind === "met" ? "Served" : kind[0].toUpperCase() + kind.slice(1);
  return el(`span.badge.${kind}`, {},
    [STANDING_SIGNS[kind], word, amount > 0 && amountText(amount, resource)].filter(Boolean).join(" "));
}

/** The gravest first. */
export const STATE_BADGES = {
  down: ["error", "✕ Down"],
  stale: ["warning", "! Stale"],
  waiting: ["warning", "… Waiting"],
  fresh: ["good", "✓ Fresh"],
};

/** @param {SubClusterHealth["state"]} state */
export function stateBadge(state) {
  const [tone, text] = STATE_BADGES[state];
  return el(`span.badge.${tone}`, {}, text);
}
