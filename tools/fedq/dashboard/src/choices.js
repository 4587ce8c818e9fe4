// What the user is looking at. It is kept in the address, so that a link or a reload leads to the same place.

/**
 * "" is the default.
 * @typedef {Record<"partition" | "view" | "resource" | "queue" | "search" | "show", string>} Choices
 */

/** @returns {Choices} */
export function readChoices() {
  const values = new URLSearchParams(location.hash.slice(1));
  const [partition, view, resource, queue, search, show] =
    ["partition", "view", "resource", "queue", "search", "show"].map((key) => values.get(key) ?? "");
  return { partition, view, resource, queue, search, show: ["short", "borrowing"].includes(show) ? show : "" };
}

/** @param {Choices} choices */
export function writeChoices(choices) {
  const values = new URLSearchParams(Object.entries(choices).filter(([, value]) => value !== ""));
  history.replaceState(null, "", "#" + values.toString());
}
