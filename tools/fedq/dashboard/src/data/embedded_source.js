import { Fleet } from "./fleet.js";
import { NOTHING_KNOWN } from "./status.js";
/** @import { EmbeddedReport, QueueReply } from "./replies.js" */
/** @import { Status } from "./status.js" */

/** @param {string} packed Base64 of zlib of JSON. */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The data of `fedq report`. A partition and a queue's explanation are unpacked when they are opened. */
export class EmbeddedSource {
  #report;

  /** @param {EmbeddedReport} report */
  constructor(report) {
    this.#report = report;
  }

  /**
   * @param {string} pick
   * @returns {Promise<Status>}
   */
  async status(pick) {
    const { list, overview, others } = this.#report;
    const status = { ...NOTHING_KNOWN, pick, name: list.name, partitions: list.partitions };
    const position = this.#positionOf(pick);
    if (position < 0) return { ...status, unavailable: "This report has no such partition." };
    return { ...status, fleet: new Fleet(position === 0 ? overview : await unpack(others[position - 1].overview), pick) };
  }

  /**
   * @param {Fleet} fleet
   * @param {string} path
   * @returns {Promise<QueueReply>}
   */
  async queue(fleet, path) {
    const { queuesPerBatch, others } = this.#report;
    const { batches } = [this.#report, ...others][this.#positionOf(fleet.pick)];
    const id = fleet.ids.get(path) ?? -1;
    const reply = (await unpack(batches[Math.floor(id / queuesPerBatch)]))[id % queuesPerBatch];
    if (reply) return reply;
    throw new Error("A report of this size explains a label's queues only if they have a guarantee or work there.");
  }

  /** @param {string} pick */
  #positionOf(pick) {
    return pick === "" ? 0 : this.#report.list.partitions.findIndex(({ partition }) => partition === pick);
  }
}
