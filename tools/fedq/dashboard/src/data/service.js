/** @import { Fleet } from "./fleet.js" */
/** @import { Changes, Health, Overview, PartitionList, QueueReply } from "./replies.js" */

/** The service answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {Response} response */
async function refusalOf(response) {
  // A proxy in between may answer in HTML.
  const body = await response.json().catch(() => null);
  if (typeof body?.error !== "string") return new Error(`The reply was HTTP ${response.status}.`);
  return new Refusal(response.status, body.error.replace(/(?<![.?])$/, "."));
}

/** @param {string} pick */
function queryFor(pick) {
  return pick && "?partition=" + encodeURIComponent(pick);
}

/** The routes of `fedq serve`. Addresses are relative, so that it works under a proxy's prefix. */
export class Service {
  token = "";
  /**
   * The latest reply of each kind, to stand for a 304.
   * @type {Map<string, {address: string, etag: string | null, body: unknown}>}
   */
  #kept = new Map();

  /** @returns {Promise<PartitionList>} */
  partitions() {
    return this.#getIfChanged("partitions", "v1/partitions");
  }

  /**
   * The same object for as long as it is unchanged.
   * @param {string} pick
   * @returns {Promise<Overview>}
   */
  overview(pick) {
    return this.#getIfChanged("overview", "v1/overview" + queryFor(pick));
  }

  /**
   * @param {Fleet} fleet
   * @param {string} path
   * @returns {Promise<QueueReply>}
   */
  queue(fleet, path) {
    return this.#getIfChanged("queue", "v1/queues/" + encodeURIComponent(path) + queryFor(fleet.pick));
  }

  /**
   * Always whole, since its ETag leaves out the ages. It is small, so a slow reply means trouble.
   * @returns {Promise<Health>}
   */
  async health() {
    return (await this.#call("v1/subclusters", 10)).json();
  }

  /**
   * @param {string} label
   * @param {string[]} lost
   * @param {object | null} overlay
   * @param {[string, string][]} files Sub-clusters' ids, each with the text of its scheduler's file.
   * @returns {Promise<Changes>}
   */
  async compare(label, lost, overlay, files) {
    const query = ["body=files", "compare=true", "partition=" + encodeURIComponent(label),
      ...lost.map((id) => "without=" + encodeURIComponent(id))];
    const body = { queues: Object.fromEntries(files), overlay: overlay ? JSON.stringify(overlay) : undefined };
    const request = { method: "POST", body: JSON.stringify(body) };
    return (await this.#call("v1/solve?" + query.join("&"), 300, { "Content-Type": "application/json" }, request)).json();
  }

  /**
   * @param {string} kind
   * @param {string} address
   */
  async #getIfChanged(kind, address) {
    const kept = this.#kept.get(kind);
    const etag = kept?.address === address ? kept.etag : null;
    const response = await this.#call(address, 30, etag ? { "If-None-Match": etag } : {});
    if (response.status === 304) return kept?.body;
    const body = await response.json();
    this.#kept.set(kind, { address, etag: response.headers.get("ETag"), body });
    return body;
  }

  /**
   * @param {string} address
   * @param {number} seconds
   * @param {Record<string, string>} headers
   * @param {RequestInit} request
   */
  async #call(address, seconds, headers = {}, request = {}) {
    const signal = AbortSignal.timeout(seconds * 1000);
    const response = await fetch(address, {
      ...request,
      headers: this.token ? { ...headers, Authorization: `Bearer ${this.token}` } : headers,
      cache: "no-store",
      signal,
    }).catch(() => {
      throw new Error(signal.aborted ? `No reply came in ${seconds} s.` : "The connection failed.");
    });
    if (!response.ok && response.status !== 304) throw await refusalOf(response);
    return response;
  }
}
