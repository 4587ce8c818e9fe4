// What node labels mean for one queue.
import { el } from "../widgets/dom.js";
import { partitionLink } from "../widgets/partition_link.js";
import { namesText } from "../widgets/units.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Partition, Queue } from "../data/replies.js" */

/**
 * @param {Fleet} fleet
 * @param {Queue} queue
 * @param {Partition[]} partitions
 */
export function defaultLabelView(fleet, { defaultLabels }, partitions) {
  if (!defaultLabels) return null;
  const place = (/** @type {string} */ label) => {
    if (label === "") return ["the default partition"];
    const isElsewhere = label !== fleet.label && partitions.some(({ partition }) => partition === label);
    return ["the partition ", isElsewhere ? partitionLink(label) : label];
  };
  const sites = (/** @type {number[]} */ positions) =>
    defaultLabels.length > 1 && ` in ${namesText(positions.map((position) => fleet.subClusters[position].id))}`;
  return el("section.default-label", {},
    el("h3", {}, "Default label"),
    el("p", {}, "Unless they name a label, its applications run in ",
      defaultLabels.flatMap(({ partition, subClusters }, position) =>
        [position > 0 && ", and in ", ...place(partition), sites(subClusters)]), ".",
      defaultLabels.some(({ partition }) => partition !== fleet.label) &&
        " The figures in this panel leave out what runs or waits in another partition."));
}
