/** @import { Overview, Queue } from "./replies.js" */

/** One partition's overview with its tree indexed. A queue's id is its position. */
export class Fleet {
  /**
   * @param {Overview} overview
   * @param {string} pick What it was asked for by: its label, or "" for the top level.
   */
  constructor(overview, pick) {
    this.overview = overview;
    this.pick = pick;
    this.label = overview.partition ?? "";
    this.queues = overview.queues;
    this.resources = overview.resources;
    this.subClusters = overview.subClusters;
    /** @type {Map<string, number>} */
    this.ids = new Map();
    /** @type {number[]} */
    this.depths = [];
    for (const [id, queue] of this.queues.entries()) {
      this.ids.set(queue.path, id);
      this.depths.push(queue.parent === null ? 0 : this.depths[queue.parent] + 1);
    }
  }

  /** @param {number} id */
  isLeaf(id) {
    return this.queues[id + 1]?.parent !== id;
  }

  /**
   * From the root down to the queue itself.
   * @param {number} id
   * @returns {Queue[]}
   */
  lineage(id) {
    const queue = this.queues[id];
    return queue.parent === null ? [queue] : [...this.lineage(queue.parent), queue];
  }

  /** @param {number} subCluster Its position. */
  hasNodes(subCluster) {
    return this.subClusters[subCluster].capacity.some((amount) => amount > 0);
  }

  /** @param {string} path */
  find(path) {
    const id = this.ids.get(path);
    return id === undefined ? undefined : this.queues[id];
  }
}
