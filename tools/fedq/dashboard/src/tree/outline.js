import { queueStanding } from "../data/standing.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Queue } from "../data/replies.js" */

/**
 * @typedef {object} Row
 * @property {number} id
 * @property {Queue} queue
 * @property {number} depth
 * @property {boolean | undefined} expanded Undefined if there is nothing to show below it.
 * @property {boolean} matches False for an ancestor that only leads to a match.
 */

/**
 * Which queues are listed: those that pass the filter, with their ancestors, less what is folded away.
 * A queue that has nothing in the partition is listed only by a search.
 */
export class Outline {
  #search = "";
  #standing = "";
  /** @type {Set<string>} */
  #foldedUnfiltered = new Set();
  /** Each filter starts with nothing folded, so that no match is hidden. */
  #folded = this.#foldedUnfiltered;

  get isFiltered() {
    return this.#search !== "" || this.#standing !== "";
  }

  /**
   * @param {string} search Part of a path, in any letter case.
   * @param {string} standing The kind of standing that a leaf must have, or "" for any queue.
   */
  filter(search, standing) {
    this.#search = search.trim().toLowerCase();
    this.#standing = standing;
    this.#folded = this.isFiltered ? new Set() : this.#foldedUnfiltered;
  }

  /** @param {string} path */
  matchesSearch(path) {
    return this.#search === "" || path.toLowerCase().includes(this.#search);
  }

  /** @param {string} path */
  toggle(path) {
    if (!this.#folded.delete(path)) this.#folded.add(path);
  }

  /** @param {Fleet} fleet */
  foldAll(fleet) {
    for (const [id, queue] of fleet.queues.entries()) {
      if (id > 0 && !fleet.isLeaf(id)) this.#folded.add(queue.path);
    }
  }

  /** @param {Queue[]} queues */
  unfold(queues) {
    for (const queue of queues) this.#folded.delete(queue.path);
  }

  /**
   * @param {Fleet} fleet
   * @param {number} resource
   * @returns {{rows: Row[], matches: number, hidden: number}}
   */
  list(fleet, resource) {
    const { queues, depths } = fleet;
    const isHidden = (/** @type {Queue} */ queue) => queue.absent === true && this.#search === "";
    const matching = queues.map((queue, id) => !isHidden(queue) && this.matchesSearch(queue.path) &&
      (this.#standing === "" || (fleet.isLeaf(id) && queueStanding(queue, resource).kind === this.#standing)));
    const leadsToMatch = new Uint8Array(queues.length);
    for (let id = queues.length - 1; id > 0; --id) {
      if (matching[id] || leadsToMatch[id]) leadsToMatch[queues[id].parent ?? 0] = 1;
    }
    const rows = [];
    let foldedDepth = Infinity;
    for (const [id, queue] of queues.entries()) {
      if (depths[id] > foldedDepth) continue;
      const folded = this.#folded.has(queue.path);
      foldedDepth = folded && leadsToMatch[id] ? depths[id] : Infinity;
      if (!matching[id] && !leadsToMatch[id]) continue;
      const expanded = leadsToMatch[id] ? !folded : undefined;
      rows.push({ id, queue, depth: depths[id], expanded, matches: matching[id] });
    }
    return { rows, matches: matching.filter(Boolean).length, hidden: queues.filter(isHidden).length };
  }
}
