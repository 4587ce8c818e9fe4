// The badges for a queue's standing and a sub-cluster's state.
import { el } from "./dom.js";
import { amountText } from "./units.js";
/** @import { Queue, SubClusterHealth } from "../data/replies.js" */
/** @import { Standing } from "../data/standing.js" */

/** Every colour comes with one of these. */
export const STANDING_SIGNS = {
  short: "▼", below: "▼", borrowing: "▲", waiting: "▽", spare: "△", unlabelled: "○", met: "✓", idle: "", absent: "",
};

/** @type {Record<string, string | undefined>} */
const STANDING_WORDS = { met: "Served", absent: "Nothing here" };

/**
 * @param {Standing} standing Of a queue.
 * @param {string} resource
 */
export function standingBadge({ kind, amount }, resource) {
  const word = STANDING_WORDS[kind] ?? kind[0].toUpperCase() + kind.slice(1);
  return el(`span.badge.${kind}`, {},
    [STANDING_SIGNS[kind], word, amount > 0 && amountText(amount, resource)].filter(Boolean).join(" "));
}

/** @param {Queue} queue */
export function defaultLabelTag({ defaultLabels }) {
  const labels = defaultLabels?.map(({ partition }) => partition).filter(Boolean).join(", ");
  return labels && el("span.badge.tag", { title: `Default label: ${labels}` }, `→ ${labels}`);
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
