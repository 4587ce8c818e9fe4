import { readChoices, writeChoices } from "./choices.js";
import { Service } from "./data/service.js";
import { isListed, NOTHING_KNOWN, withPick } from "./data/status.js";
import { Detail } from "./detail/detail.js";
import { connectionBadge, notices } from "./frame/notices.js";
import { PartitionSwitch } from "./frame/partition_switch.js";
import { summaryTiles } from "./frame/summary.js";
import { healthView } from "./sub_clusters/health.js";
import { Grid } from "./tree/grid.js";
import { heatColumns } from "./tree/heat_map.js";
import { Outline } from "./tree/outline.js";
import { queueColumns } from "./tree/queue_columns.js";
import { WhatIf } from "./what_if/what_if.js";
import { byId, closestData, control, el, render } from "./widgets/dom.js";
import { amountText, counted } from "./widgets/units.js";
/** @import { Choices } from "./choices.js" */
/** @import { EmbeddedSource } from "./data/embedded_source.js" */
/** @import { Fleet } from "./data/fleet.js" */
/** @import { Status } from "./data/status.js" */

/** Draws the views from the service's status and the user's choices. */
export class Dashboard {
  #status;
  #choices = readChoices();
  #outline = new Outline();
  #switch = new PartitionSwitch((partition) => this.#choose({ partition }));
  #askFor;
  #grid;
  #detail;
  #whatIf;
  #tabs;
  #search = control("search", HTMLInputElement);
  #standing = control("standing", HTMLSelectElement);
  #resource = control("resource", HTMLSelectElement);

  /**
   * @param {Service | EmbeddedSource} source
   * @param {(pick: string) => void} askFor Hears which partition `show` should be given from now on.
   */
  constructor(source, askFor) {
    this.#askFor = askFor;
    this.#status = withPick(NOTHING_KNOWN, this.#choices.partition);
    askFor(this.#choices.partition);
    this.#detail = new Detail(source);
    this.#whatIf = source instanceof Service ? new WhatIf(source, (path) => this.#outline.matchesSearch(path)) : null;
    if (!this.#whatIf) byId("tab-what-if").remove();
    this.#tabs = [...byId("tabs").querySelectorAll("button")];
    this.#grid = new Grid(byId("grid"), {
      open: (queue) => {
        this.#choose({ queue });
        byId("detail").scrollIntoView({ block: "nearest" });  // On a narrow screen it lies below the grid.
      },
      toggle: (path) => this.#refold(() => this.#outline.toggle(path)),
    });
    this.#listenToControls();
    this.#listenToKeys();
    this.#followAddress();
  }

  /** @param {Status} status */
  show(status) {
    if (status.pick !== this.#choices.partition) return;
    const isFirst = !this.#status.fleet;
    this.#status = status;
    this.#draw();
    if (isFirst) this.#grid.reveal(this.#choices.queue);
  }

  #listenToControls() {
    const filter = () => {
      this.#outline.filter(this.#search.value, this.#standing.value);
      this.#choose({ search: this.#search.value, show: this.#standing.value });
      this.#grid.revealFirstMatch();
    };
    this.#search.addEventListener("input", filter);
    this.#standing.addEventListener("change", filter);
    this.#resource.addEventListener("change", () => this.#choose({ resource: this.#resource.value }));
    byId("close-detail").addEventListener("click", () => this.#closeDetail());
    byId("fold-all").addEventListener("click", () => this.#refold((fleet) => this.#outline.foldAll(fleet)));
    byId("unfold-all").addEventListener("click", () => this.#refold((fleet) => this.#outline.unfold(fleet.queues)));
    document.addEventListener("click", (event) => {
      const [partition, view, queue] = ["partition", "view", "queue"].map((name) => closestData(event, name));
      if (partition !== null) this.#followPartitionLink(partition);
      if (view !== null) this.#choose({ view });
      if (queue !== null) this.#followLink(queue);
    });
    addEventListener("hashchange", () => this.#followAddress());
    addEventListener("resize", () => this.#drawView());
  }

  #listenToKeys() {
    byId("tabs").addEventListener("keydown", (event) => {
      const current = this.#tabs.indexOf(this.#tab());
      const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 }[event.key];
      if (wanted === undefined || event.altKey) return;
      event.preventDefault();
      const tab = this.#tabs.at(wanted % this.#tabs.length);
      tab?.focus();
      tab?.click();
    });
    this.#search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      byId("grid").focus();
    });
    document.addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "radio";
      if (isTyping || event.ctrlKey || event.metaKey) return;
      if (event.key === "Escape" && this.#choices.queue) this.#closeDetail();
      if (event.key === "/") {
        event.preventDefault();
        this.#search.focus();
        this.#search.select();
      }
    });
  }

  #followAddress() {
    this.#choices = readChoices();
    this.#search.value = this.#choices.search;
    this.#standing.value = this.#choices.show;
    this.#outline.filter(this.#choices.search, this.#choices.show);
    this.#draw();
    this.#grid.reveal(this.#choices.queue);
  }

  /** @param {string} path */
  #followLink(path) {
    const { fleet } = this.#status;
    const id = fleet?.ids.get(path);
    if (fleet && id !== undefined) this.#outline.unfold(fleet.lineage(id).slice(0, -1));
    this.#choose({ queue: path });
    this.#grid.reveal(path);
    byId("detail").focus();
  }

  /** @param {string} partition */
  #followPartitionLink(partition) {
    this.#choose({ partition });
    this.#switch.focus();  // The link has gone with the old partition's panel.
  }

  #closeDetail() {
    const hadFocus = byId("detail").contains(document.activeElement);
    this.#choose({ queue: "" });
    if (hadFocus) (byId("tree-panel").hidden ? this.#tab() : byId("grid")).focus();
  }

  /** @param {(fleet: Fleet) => void} change */
  #refold(change) {
    if (this.#status.fleet) change(this.#status.fleet);
    this.#drawView();
  }

  /** @param {Partial<Choices>} choices */
  #choose(choices) {
    Object.assign(this.#choices, choices);
    this.#draw();
    writeChoices(this.#choices);
  }

  #tab() {
    return this.#tabs.find((tab) => tab.dataset.view === this.#choices.view) ?? this.#tabs[0];
  }

  /** @param {Fleet} fleet */
  #resourceIn(fleet) {
    return Math.max(0, fleet.resources.indexOf(this.#choices.resource));
  }

  #draw() {
    if (this.#status.pick !== this.#choices.partition) this.#askFor(this.#choices.partition);
    const status = (this.#status = withPick(this.#status, this.#choices.partition));
    const { fleet } = status;
    const isOutdated = status.silence || (status.unavailable && (fleet || isListed(status.partitions, status.pick)));
    document.body.classList.toggle("outdated", Boolean(isOutdated));
    for (const id of ["summary", "subtitle"]) byId(id).classList.toggle("vacant", !fleet);
    this.#switch.show(status);
    render(byId("connection"), this.#whatIf ? connectionBadge(status) : el("span.badge", {}, "Saved report"));
    render(byId("notices"), notices(status));
    if (fleet) this.#drawHeader(fleet);
    if (fleet && this.#choices.queue && this.#tab().dataset.view !== "sub-clusters") {
      const { partitions } = status;
      this.#detail.show({ path: this.#choices.queue, fleet, resource: this.#resourceIn(fleet), partitions });
    } else {
      this.#detail.hide();
    }
    this.#drawView();
  }

  /** @param {Fleet} fleet */
  #drawHeader(fleet) {
    const { fairness, partition } = fleet.overview;
    const { name } = this.#status;
    document.title = [fleet.pick, name, "fedq"].filter(Boolean).join(" – ");
    render(byId("title"), name || "Federation");
    render(byId("subtitle"), `Fairness: ${fairness}`, partition && ` · Partition: ${partition}`);
    render(byId("summary"), summaryTiles(fleet, this.#resourceIn(fleet), this.#status));
    render(this.#resource, fleet.resources.map((resource) => el("option", { value: resource }, resource)));
    const position = this.#resourceIn(fleet);
    if (this.#resource.selectedIndex !== position) this.#resource.selectedIndex = position;
  }

  #drawView() {
    const { fleet, health, silence, unavailable } = this.#status;
    const current = this.#tab();
    const { view } = current.dataset;
    for (const tab of this.#tabs) {
      tab.setAttribute("aria-selected", String(tab === current));
      tab.tabIndex = tab === current ? 0 : -1;
    }
    const hasData = fleet || (health && view === "sub-clusters");
    const panel = hasData ? current.getAttribute("aria-controls") : "placeholder";
    for (const id of ["placeholder", "tree-panel", "health-panel", "what-if-panel"]) byId(id).hidden = id !== panel;
    this.#search.hidden = panel === "health-panel";
    byId("filters").hidden = !fleet;
    byId("standing-filter").hidden = panel !== "tree-panel";

    if (panel === "health-panel") {
      render(byId(panel), healthView(this.#status));
    } else if (!fleet) {
      render(byId("placeholder"), silence ? "There is nothing to show until the service answers." : unavailable || "Loading…");
    } else if (view === "what-if") {
      this.#whatIf?.show(fleet, this.#resourceIn(fleet));
    } else {
      byId("tree-panel").setAttribute("aria-labelledby", current.id);
      this.#drawTree(fleet, view === "heat-map");
    }
  }

  /**
   * @param {Fleet} fleet
   * @param {boolean} asHeatMap
   */
  #drawTree(fleet, asHeatMap) {
    const resource = this.#resourceIn(fleet);
    const { rows, matches, hidden } = this.#outline.list(fleet, resource);
    const columns = asHeatMap ? heatColumns(fleet, resource, this.#status.health, byId("grid").clientWidth)
      : queueColumns(fleet, resource);
    const emptiness = rows.length === 0 ? "No queue matches."
      : fleet.queues.length === 1 ? "There is no queue below root."
        : fleet.queues.length === hidden + 1 && "No queue has anything in this partition.";
    byId("no-rows").hidden = !emptiness;
    render(byId("no-rows"), emptiness);
    render(byId("legend"), columns.legend());
    render(byId("row-count"), this.#outline.isFiltered && `${amountText(matches, "")} of `,
      counted(fleet.queues.length - hidden, "queue"), hidden > 0 && `, and ${amountText(hidden, "")} with nothing here`);
    this.#grid.show(rows, columns, this.#choices.queue);
  }
}
