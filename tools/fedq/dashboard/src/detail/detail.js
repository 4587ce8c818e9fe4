import { queueStanding } from "../data/standing.js";
import { byId, el, errorText, render } from "../widgets/dom.js";
import { facts, meter, table } from "../widgets/figures.js";
import { FIGURES, queueBar } from "../widgets/queue_bar.js";
import { amountText, counted, namedAmountText, percentText } from "../widgets/units.js";
import { explanationView, presentView } from "./explanation.js";
import { defaultLabelView } from "./labels.js";
/** @import { EmbeddedSource } from "../data/embedded_source.js" */
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Partition, Queue, QueueReply } from "../data/replies.js" */
/** @import { Service } from "../data/service.js" */

/** @typedef {{path: string, fleet: Fleet, resource: number, partitions: Partition[]}} Subject */

/** More weights than these are folded away. */
const MOST_WEIGHTS = 4;

/**
 * @param {Fleet} fleet
 * @param {Queue} queue
 * @param {number} resource
 */
function standingSentences(fleet, queue, resource) {
  const name = fleet.resources[resource];
  const { kind, amount } = queueStanding(queue, resource);
  const gap = namedAmountText(amount, name);
  const excess = queue.used[resource] - queue.ideal[resource];
  const isLeaf = fleet.isLeaf(fleet.ids.get(queue.path) ?? 0);
  /** @type {Record<string, string>} */
  const against = {
    short: `${isLeaf ? "It is" : "Queues below it are"} short of ${gap}: waiting work within guarantee and ideal.`,
    borrowing: `It uses ${gap} more than its guarantee.`,
    waiting: queue.used[resource] < queue.guaranteed[resource]
      ? `It waits for ${gap}, but no whole container of that is within guarantee and ideal.`
      : `It has its guarantee, and waits for ${gap} more.`,
    absent: "It has nothing in this partition: no guarantee, no work, and no room for work that names the label.",
    idle: `It uses no ${name}, and asks for none.`,
    met: `It asks for no more ${name}, and is within its guarantee.`,
  };
  const unpreemptable = queue.unpreemptable[resource];
  const unlabelled = queue.unlabelled?.[resource] ?? 0;
  return [
    against[kind],
    unlabelled > 0 && `${namedAmountText(unlabelled, name)} of what it uses is unlabelled work on idle nodes. ` +
      "That has no guarantee here, and gives way to labelled work that waits.",
    excess !== 0 && `Ideally it would hold ${amountText(Math.abs(excess), name)} ${excess > 0 ? "less" : "more"}.`,
    unpreemptable > 0 && `Preemption is off for ${amountText(unpreemptable, name)} of what it should give back.`,
  ].filter(Boolean).join(" ");
}

/**
 * @param {Fleet} fleet
 * @param {Queue} queue
 * @param {boolean} hasWeights
 */
function weightsCaption({ label }, { parent, defaultLabels }, hasWeights) {
  const labelled = "applications that name this label";
  if (parent === null) {
    if (!hasWeights) return "No sub-cluster takes applications for unknown queues.";
    return label ? `Where ${labelled} should go, for unknown queues.` : "Where applications for unknown queues should go.";
  }
  if (!hasWeights) return "Only a leaf takes applications, so a parent has no weights.";
  if (label) return `Where its ${labelled} should go.`;
  return `Where its new applications should go${defaultLabels ? ", by the room in its default label's partition" : ""}.`;
}

/**
 * @param {Fleet} fleet
 * @param {Queue} queue
 * @param {QueueReply} reply
 */
function weightsView(fleet, queue, { weights, unroutable }) {
  const shares = Object.entries(weights ?? {}).filter(([, share]) => share > 0).sort(([, a], [, b]) => b - a);
  const meters = shares.map(([id, share]) => meter(id, share, percentText(share, 1)));
  // Most queues are not meant to use a label.
  const isFault = !fleet.label || [...queue.guaranteed, ...queue.pending].some((amount) => amount > 0);
  const which = fleet.label ? "applications that name this label" : "new applications";
  return el("section.weights", {},
    el("h3", {}, "Router weights"),
    unroutable ? el(isFault ? "p.error" : "p.quiet", {}, `For ${which}, ${unroutable}.`)
      : el("p.quiet", {}, weightsCaption(fleet, queue, weights !== null)),
    meters.slice(0, MOST_WEIGHTS),
    meters.length > MOST_WEIGHTS && el("details", {},
      el("summary", {}, counted(meters.length - MOST_WEIGHTS, "more sub-cluster")), meters.slice(MOST_WEIGHTS)));
}

/**
 * @param {Fleet} fleet
 * @param {Queue} queue
 * @param {number} resource
 */
function cellTable(fleet, queue, resource) {
  const cells = queue.cells.filter((cell) => cell.used[resource] + cell.pending[resource] > 0);
  return cells.length > 0 && el("section", {},
    el("h3", {}, "By sub-cluster"),
    table(["Sub-cluster", "Used", "Pending", "Ideal"], cells.map((cell) => [
      fleet.subClusters[cell.subCluster].id,
      ...[cell.used, cell.pending, cell.ideal].map((vector) => amountText(vector[resource], fleet.resources[resource])),
    ])));
}

/** The panel about one queue. */
export class Detail {
  #element = byId("detail");
  #source;
  /** @type {Subject | null} */
  #shown = null;
  /** @type {QueueReply | null} */
  #reply = null;
  #failure = "";
  #loading = false;

  /** @param {Service | EmbeddedSource} source */
  constructor(source) {
    this.#source = source;
  }

  hide() {
    this.#shown = null;
    this.#element.hidden = true;
  }

  /**
   * Call it after every poll: weights move even while the allocation stands still.
   * @param {Subject} subject
   */
  show(subject) {
    if (!this.#shows(subject)) {
      this.#reply = null;
      this.#failure = "";
      this.#element.scrollTop = 0;
    }
    this.#shown = subject;
    this.#element.hidden = false;
    this.#draw();
    if (!this.#loading) void this.#load();
  }

  /** @param {Subject} subject */
  #shows({ path, fleet }) {
    return path === this.#shown?.path && fleet.pick === this.#shown.fleet.pick;
  }

  /** One request at a time, so that a late reply never lands on another queue. */
  async #load() {
    const shown = this.#shown;
    if (!shown?.fleet.find(shown.path)) return;
    this.#loading = true;
    const outcome = await this.#source.queue(shown.fleet, shown.path).catch(errorText);
    this.#loading = false;
    if (!this.#shows(shown)) return void this.#load();
    this.#failure = typeof outcome === "string" ? outcome : "";
    if (typeof outcome !== "string") this.#reply = outcome;
    this.#draw();
  }

  #draw() {
    if (!this.#shown) return;
    const { path, fleet, resource, partitions } = this.#shown;
    const name = fleet.resources[resource];
    const queue = fleet.find(path);
    const reply = this.#reply;
    render(byId("detail-title"), path);
    if (!queue) return render(byId("detail-body"), el("p.placeholder", {}, "The solution has no such queue."));
    render(byId("detail-body"), el("div", { "data-key": path },
      el("p.lead", {}, standingSentences(fleet, queue, resource)),
      queueBar(queue, resource),
      facts([...FIGURES, /** @type {const} */ (["preempt", "To preempt"])].map(([figure, label]) =>
        [label, amountText(queue[figure][resource], name)])),
      el("p.error", {}, this.#failure &&
        `${reply ? "The explanation and the weights are stale." : "The explanation could not be read."} ${this.#failure}`),
      el("div", {}, defaultLabelView(fleet, queue, partitions)),
      el("section.present", {}, reply && presentView(reply.present)),
      el("div", {}, reply && weightsView(fleet, queue, reply)),
      el("section.explanation", {},
        reply ? explanationView(reply.summaries, name) : !this.#failure && el("p.quiet", {}, "Loading…")),
      cellTable(fleet, queue, resource)));
  }
}
