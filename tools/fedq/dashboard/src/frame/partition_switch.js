// The choice of a node partition, which also shows where queues are short.
import { isListed } from "../data/status.js";
import { STANDING_SIGNS } from "../widgets/badges.js";
import { byId, el, render } from "../widgets/dom.js";
import { amountText, counted, namedAmountText, namesText, partitionName } from "../widgets/units.js";
/** @import { Partition } from "../data/replies.js" */
/** @import { Status } from "../data/status.js" */
/** @import { Child } from "../widgets/dom.js" */

/** @param {Partition} partition */
function shortBadge({ short, shortQueues }) {
  const amounts = Object.entries(short).map(([resource, amount]) => namedAmountText(amount, resource));
  return shortQueues > 0 && el("span.badge.short", { title: `${counted(shortQueues, "queue")} short of ${namesText(amounts)}` },
    el("span", { "aria-hidden": "true" }, STANDING_SIGNS.short), ` ${amountText(shortQueues, "")} short`);
}

/**
 * @param {string} pick
 * @param {string} label
 * @param {Child} badge
 */
function option(pick, label, badge) {
  return el("label", { "data-key": pick },
    el("input", { type: "radio", name: "partition", value: pick }),
    el("span.label", { title: label || undefined }, partitionName(label)), badge && " ", badge);
}

export class PartitionSwitch {
  #element = byId("partitions");

  /** @param {(pick: string) => void} choose */
  constructor(choose) {
    this.#element.addEventListener("change", ({ target }) => {
      if (target instanceof HTMLInputElement) choose(target.value);
    });
  }

  /**
   * A chosen partition that is not there stays chosen, so that it is shown again when it returns.
   * @param {Status} status
   */
  show({ partitions, pick }) {
    const options = partitions.map((one, position) =>
      option(position === 0 ? "" : one.partition, one.partition, shortBadge(one)));
    if (options.length > 0 && !isListed(partitions, pick)) {
      options.push(option(pick, pick, el("span.badge.error", {}, "✕ Not there")));
    }
    const hadFocus = this.#element.contains(document.activeElement);
    this.#element.hidden = options.length < 2;
    render(byId("partition-options"), options);
    const chosen = pick === partitions[0]?.partition ? "" : pick;
    for (const input of this.#element.querySelectorAll("input")) {
      input.checked = input.value === chosen;
      if (input.checked && hadFocus) input.focus({ preventScroll: true });
    }
  }

  focus() {
    [...this.#element.querySelectorAll("input")].find((input) => input.checked)?.focus();
  }
}
