// Shows the summary of a queue's explanation. The program words it.
import { el } from "../widgets/dom.js";
import { queueLink } from "../widgets/queue_link.js";
import { counted } from "../widgets/units.js";
/** @import { AmountList, Present, Summary } from "../data/replies.js" */
/** @import { Child } from "../widgets/dom.js" */

/** More limits than these are folded away. */
const MOST_STOPS = 4;
/** So are more sub-clusters than these, for one cause of waiting. */
const MOST_PLACES = 2;

/** @param {AmountList} [list] */
function amountList(list) {
  return list && el("details", {}, el("summary", {}, list.caption),
    el("ul.amounts", {}, list.entries.map(({ queue, amount }) =>
      el("li", {}, queueLink(queue), el("span", {}, amount)))));
}

/**
 * The sentence ends with the queue's path and a full stop. The path becomes a link.
 * @param {{text: string, queue: string}} holder
 */
function holderSentence({ text, queue }) {
  return el("p", {}, text.slice(0, -`${queue}.`.length), queueLink(queue), ".");
}

/**
 * @param {Child[]} items
 * @param {number} most The others are folded away.
 * @param {string} noun For those.
 */
function foldedList(items, most, noun) {
  return [
    el("ul.stops", {}, items.slice(0, most)),
    items.length > most && el("details", {},
      el("summary", {}, counted(items.length - most, noun)), el("ul.stops", {}, items.slice(most))),
  ];
}

/**
 * What holds the queue back today, whichever resource is on show: a container needs them all.
 * @param {Present} present
 * @returns {Child[]}
 */
export function presentView({ heading, nothing, causes }) {
  return [
    el("h3", {}, heading),
    nothing && el("p", {}, nothing),
    ...causes.map(({ title, advice, places }) => el("div.cause", { "data-key": title },
      el("h4", {}, title),
      foldedList(places.map(({ subCluster, text, lists }) =>
        el("li", {}, el("b", {}, `${subCluster}: `), text, lists.map(amountList))), MOST_PLACES, "more place"),
      el("p.quiet", {}, advice))),
  ];
}

/** @param {Summary} summary */
function stopList({ stopsHeading, stops }) {
  const items = stops.map(({ text, sharers }) => el("li", {}, text, amountList(sharers)));
  return items.length > 0 && el("div", {}, el("h3", {}, stopsHeading), foldedList(items, MOST_STOPS, "more reason"));
}

/**
 * @param {Summary[]} summaries
 * @param {string} resource The one on show. Under `memory` and `dominant` one summary covers all.
 * @returns {Child[]}
 */
export function explanationView(summaries, resource) {
  const summary = summaries.find((one) => one.resource === resource || one.shares || one.otherResources);
  if (!summary) return [el("p.quiet", {}, `There is no explanation for ${resource}.`)];
  return [
    el("h3", {}, summary.heading),
    summary.shares && el("p.quiet", {}, summary.shares),
    summary.resource !== resource && summary.otherResources && el("p.quiet", {}, summary.otherResources),
    summary.holder && holderSentence(summary.holder),
    summary.nothing && el("p", {}, summary.nothing),
    el("ol.steps", {}, summary.steps.map(({ gained, text, lenders, splits }) =>
      el("li", {}, el("b", {}, gained), el("div", {}, text, amountList(lenders), splits?.map(amountList))))),
    summary.followsMemory && el("p", {}, summary.followsMemory),
    summary.unlabelled && el("p", {}, summary.unlabelled),
    el("p.quiet", {}, summary.alone),
    stopList(summary),
  ];
}
