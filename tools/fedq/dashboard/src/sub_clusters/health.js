// The Sub-clusters view: a card for each, those in trouble first.
import { STATE_BADGES, stateBadge } from "../widgets/badges.js";
import { el } from "../widgets/dom.js";
import { facts, meter } from "../widgets/figures.js";
import { amountText, counted, durationText, namedAmountText, namesText, partitionName, percentText } from "../widgets/units.js";
/** @import { Fleet } from "../data/fleet.js" */
/** @import { Status } from "../data/status.js" */
/** @import { Finding, Health, Partition, SubClusterHealth } from "../data/replies.js" */

/** @param {Finding[]} findings */
function findingList(findings) {
  return el("ul.findings", {}, findings.map(({ severity, subCluster, queue, resource, message }) => {
    const subject = [subCluster, queue, resource].filter(Boolean).join(", ");
    return el("li", {}, el(`span.badge.${severity}`, {}, severity), " ", subject && el("strong", {}, subject + ": "), message);
  }));
}

/**
 * @param {SubClusterHealth} reading
 * @param {boolean} unheard Whether the service has stopped answering.
 */
function readingFacts({ ageSeconds, error, weightFactor, polls, failedPolls, health, findings }, unheard) {
  const delay = (/** @type {number | undefined} */ ms) => ms !== undefined && durationText(ms / 1000);
  const age = ageSeconds === undefined ? "no data yet" : durationText(ageSeconds);
  return [
    facts([
      ["Age of data", unheard ? "unknown" : age],
      ["Failed polls", `${amountText(failedPolls, "")} of ${amountText(polls, "")}`],
      ["Weight factor", percentText(weightFactor, 1)],
      ["AM launch delay", delay(health.amLaunchDelayMs)],
      ["AM register delay", delay(health.amRegisterDelayMs)],
      ["Event backlog", health.eventBacklog !== undefined && amountText(health.eventBacklog, "")],
    ]),
    el("p.error", {}, error),
    findings.length > 0 && el("details", {},
      el("summary", {}, `${counted(findings.length, "audit finding")} `,
        el(`span.badge.${findings[0].severity}`, {}, findings[0].severity)),
      findingList(findings)),
  ];
}

/**
 * @param {Fleet} fleet
 * @param {number} position
 */
function usageMeters(fleet, position) {
  const { capacity } = fleet.subClusters[position];
  const cell = fleet.queues[0].cells.find(({ subCluster }) => subCluster === position);
  if (!fleet.hasNodes(position)) return el("p.quiet", {}, `It has no nodes ${fleet.label ? "with this" : "without a"} label.`);
  const meters = fleet.resources.map((name, resource) => {
    const [used, pending] = [cell?.used[resource] ?? 0, cell?.pending[resource] ?? 0];
    return capacity[resource] > 0 && meter(name, used / capacity[resource],
      `${amountText(used, name)} of ${amountText(capacity[resource], name)}` +
      (pending > 0 ? `, ${amountText(pending, name)} pending` : ""));
  });
  const unlabelled = cell?.unlabelled?.flatMap((amount, resource) =>
    amount > 0 ? [namedAmountText(amount, fleet.resources[resource])] : []);
  return [...meters, unlabelled && el("p.quiet.partitions", {}, `Unlabelled work uses ${namesText(unlabelled)} of that.`)];
}

/**
 * @param {string} id
 * @param {Partition[]} partitions
 */
function partitionsLine(id, partitions) {
  const names = partitions.filter(({ subClusters }) => subClusters.includes(id)).map(({ partition }) => partitionName(partition));
  return partitions.length > 1 && names.length > 0 && el("p.quiet.partitions", {}, `Partitions: ${namesText(names)}`);
}

/** @param {Health} health */
function federationCard({ audit, apply }) {
  return (audit || apply) && el("article.panel.card.wide", { "data-key": "" },
    audit && [
      el("h2", {}, "Audit ", el("span.quiet", {}, `${durationText(audit.ageSeconds)} ago`)),
      audit.findings.length > 0 ? findingList(audit.findings)
        : el("p", {}, "No findings about the federation as a whole."),
    ],
    apply && [
      el("h2", {}, "Apply ", el("span.quiet", {}, `${durationText(apply.ageSeconds)} ago`)),
      el("p", {}, el("span.badge", {}, apply.outcome), " ", apply.message),
    ]);
}

/** @param {Status} status */
export function healthView({ fleet, partitions, health, silence }) {
  const positions = new Map(fleet?.subClusters.map(({ id }, position) => [id, position]));
  /**
   * @param {string} id
   * @param {SubClusterHealth} [reading]
   */
  const card = (id, reading) => {
    const position = positions.get(id);
    const solved = position === undefined ? undefined : fleet?.subClusters[position];
    return el(`article.panel.card.state-${reading?.state ?? "fresh"}`, { "data-key": id, "aria-label": id },
      el("div.card-head", {}, el("h2", {}, id),
        solved?.shareable && el("span.badge", { title: "Unlabelled work may use its idle nodes." }, "Shareable"),
        solved?.frozen && el("span.badge", {}, "Frozen"),
        solved?.draining && el("span.badge", {}, "Draining"),
        reading && (silence ? el("span.badge.warning", {}, `? Unknown, was ${reading.state}`)
          : stateBadge(reading.state))),
      el("div", {}, fleet && position !== undefined ? usageMeters(fleet, position)
        : el("p.quiet", {}, "It is not part of the solution.")),
      partitionsLine(id, partitions),
      reading && readingFacts(reading, silence !== null));
  };
  if (!health) return [...positions.keys()].map((id) => card(id));
  const order = Object.keys(STATE_BADGES);
  const readings = [...health.subClusters].sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  return [...readings.map((reading) => card(reading.id, reading)), federationCard(health)];
}
