import { el } from "./dom.js";

/**
 * A click on it turns to that partition: the dashboard listens for data-partition.
 * @param {string} label
 */
export function partitionLink(label) {
  return el("button.link", { type: "button", "data-partition": label }, label);
}
