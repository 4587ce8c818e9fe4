// What the page knows.
/** @import { Fleet } from "./fleet.js" */
/** @import { Health, Partition } from "./replies.js" */

/**
 * @typedef {object} Status
 * @property {string} pick The label of the partition that the user has chosen, or "" for the top level.
 * @property {Fleet | null} fleet The latest that was seen of that partition.
 * @property {string} name The federation's.
 * @property {Partition[]} partitions The latest that were seen, the top level first.
 * @property {Health | null} health The latest that was seen. A report has none.
 * @property {string} unavailable Why the service, though it answers, gives no solution.
 * @property {{cause: string, lastHeard: Date | null} | null} silence Set while the service does not answer.
 */

/** @type {Status} */
export const NOTHING_KNOWN = {
  pick: "", fleet: null, name: "", partitions: [], health: null, unavailable: "", silence: null,
};

/**
 * One partition's figures must never stand under another's name.
 * @param {Status} status
 * @param {string} pick
 * @returns {Status}
 */
export function withPick(status, pick) {
  return pick === status.pick ? status : { ...status, pick, fleet: null, unavailable: "" };
}

/**
 * @param {Partition[]} partitions
 * @param {string} pick
 */
export function isListed(partitions, pick) {
  return pick === "" || partitions.some(({ partition }) => partition === pick);
}
