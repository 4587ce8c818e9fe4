import { notice } from "../frame/notices.js";
import { byId, closestData, control, el, errorText, render } from "../widgets/dom.js";
import { amountText, MEMORY, namesText } from "../widgets/units.js";
import { guaranteeChangeText, guaranteeOverlay, readGuaranteeChange } from "./guarantee_change.js";
import { outcomeView } from "./outcome.js";
import { QueueFiles } from "./queue_files.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Changes } from "../data/replies.js" */
/** @import { Service } from "../data/service.js" */
/** @import { GuaranteeChange } from "./guarantee_change.js" */
/** @import { Outcome } from "./outcome.js" */

/** The what-if form and its request. */
export class WhatIf {
  #service;
  #isSought;
  #queueInput = control("changed-queue", HTMLInputElement);
  #amountInput = control("changed-amount", HTMLInputElement);
  #files = new QueueFiles();
  /** @type {Fleet | null} */
  #fleet = null;
  #resource = 0;
  /** @type {GuaranteeChange[]} */
  #changes = [];
  /** @type {Outcome | null} */
  #outcome = null;
  #failure = "";
  /**
   * The request whose reply is awaited. Clearing the form disowns it.
   * @type {Promise<Changes | string> | null}
   */
  #request = null;

  /**
   * @param {Service} service
   * @param {(path: string) => boolean} isSought
   */
  constructor(service, isSought) {
    this.#service = service;
    this.#isSought = isSought;
    const form = byId("what-if-form");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#compare();
    });
    form.addEventListener("reset", () => {
      this.#forget();
      this.#files.clear();
      this.#drawOutcome();
      setTimeout(() => this.#drawChanges());  // The fields are emptied after this event.
    });
    this.#queueInput.addEventListener("input", () => this.#drawChanges());
    byId("add-change").addEventListener("click", () => this.#addChange());
    byId("changes").addEventListener("click", (event) => {
      const position = closestData(event, "change");
      if (position === null) return;
      this.#changes.splice(Number(position), 1);
      this.#drawChanges();
      this.#queueInput.focus();
    });
  }

  /**
   * @param {Fleet} fleet
   * @param {number} resource
   */
  show(fleet, resource) {
    // A guarantee and an outcome are of one partition. A lost sub-cluster and a file count in all.
    if (fleet.label !== this.#fleet?.label) this.#forget();
    if (fleet !== this.#fleet) {
      const lost = new Set(this.#lost());
      render(byId("lost"), fleet.subClusters.map(({ id }) =>
        el("label", { "data-key": id }, el("input", { type: "checkbox", value: id }), id)));
      for (const box of byId("lost").querySelectorAll("input")) box.checked = lost.has(box.value);
      this.#files.offer(fleet.subClusters.map(({ id }) => id));
      render(byId("queue-paths"), fleet.queues.slice(1).map(({ path, absent }) => !absent && el("option", { value: path })));
    }
    this.#fleet = fleet;
    this.#resource = resource;
    this.#drawChanges();
    this.#drawOutcome();
  }

  #forget() {
    this.#changes = [];
    this.#outcome = this.#request = null;
    this.#failure = "";
  }

  #lost() {
    return [...byId("lost").querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
  }

  /** @param {Fleet} fleet */
  #typedChange(fleet) {
    return readGuaranteeChange(fleet, fleet.resources[this.#resource], this.#queueInput.value, this.#amountInput.value);
  }

  #addChange() {
    if (!this.#fleet) return;
    try {
      this.#changes.push(this.#typedChange(this.#fleet));
      this.#queueInput.value = this.#amountInput.value = this.#failure = "";
      this.#queueInput.focus();
    } catch (error) {
      this.#failure = errorText(error);
    }
    this.#drawChanges();
    this.#drawOutcome();
  }

  async #compare() {
    const fleet = this.#fleet;
    if (!fleet || this.#request) return;
    this.#outcome = null;
    this.#failure = "";
    try {
      const lost = this.#lost();
      const isTyped = (this.#queueInput.value + this.#amountInput.value).trim() !== "";
      const guarantees = isTyped ? [...this.#changes, this.#typedChange(fleet)] : this.#changes;
      const premise = [...this.#files.premise(), ...guarantees.map(guaranteeChangeText)];
      if (lost.length > 0) premise.unshift(`${namesText(lost)} ${lost.length > 1 ? "are" : "is"} lost`);
      if (premise.length === 0) throw new Error("Tick a sub-cluster, change a guarantee, or choose a file.");

      const request = this.#files.texts()
        .then((files) => this.#service.compare(fleet.label, lost, guaranteeOverlay(guarantees), files)).catch(errorText);
      this.#request = request;
      this.#drawOutcome();
      const changes = await request;
      if (request !== this.#request) return;
      this.#request = null;
      if (typeof changes === "string") this.#failure = changes;
      else this.#outcome = { changes, premise, fleet, time: new Date() };
    } catch (error) {
      this.#failure = errorText(error);
    }
    this.#drawOutcome();
    byId("outcome").scrollIntoView({ block: "nearest" });  // On a narrow screen it lies below the form.
  }

  #drawChanges() {
    if (!this.#fleet) return;
    const name = this.#fleet.resources[this.#resource];
    const path = this.#queueInput.value.trim();
    const queue = this.#fleet.find(path) ?? this.#fleet.find("root." + path);
    render(byId("changed-amount-label"), `Guarantee of ${name}`);
    render(byId("amount-hint"),
      queue && `It is ${amountText(queue.guaranteed[this.#resource], name)} now. `,
      `Give an amount, such as ${name === MEMORY ? "2\u00a0TiB" : "64"}, or a percentage of its parent's.`);
    render(byId("changes"), this.#changes.map((change, position) => el("li", {},
      el("span", {}, guaranteeChangeText(change)),
      el("button.link", { type: "button", "data-change": position, "aria-label": `Remove ${change.path}` }, "✕"))));
  }

  #drawOutcome() {
    const fleet = this.#fleet;
    if (!fleet) return;
    const idle = "Lose a sub-cluster, change a guarantee or try a file, and see who gains and who loses. No cluster is changed.";
    render(byId("outcome"),
      el("div", { role: "alert" }, this.#failure && notice("error", "Cannot compare.", this.#failure)),
      this.#outcome ? outcomeView(this.#outcome, fleet, fleet.resources[this.#resource], this.#isSought)
        : el("p.placeholder", {}, this.#request ? "Solving…" : idle));
  }
}
