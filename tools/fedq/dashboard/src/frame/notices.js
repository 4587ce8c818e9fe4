// What must be seen from every view: that the figures are old, or that something failed.
import { el } from "../widgets/dom.js";
import { clockText, counted, namesText } from "../widgets/units.js";
import { unroutableList } from "../widgets/unroutable.js";
/** @import { Status } from "../data/status.js" */
/** @import { Health } from "../data/replies.js" */
/** @import { Child } from "../widgets/dom.js" */

/**
 * @param {"error" | "warning"} severity
 * @param {string} headline
 * @param {string} text
 */
export function notice(severity, headline, text) {
  return el(`p.notice.${severity}`, {}, el("strong", {}, `${severity === "error" ? "✕" : "!"} ${headline}`), " ", text);
}

/** @param {Health} health */
function healthNotices({ subClusters, solveError, reloadError, audit, apply }) {
  const named = (/** @type {string} */ state) =>
    namesText(subClusters.filter((one) => one.state === state).map(({ id }) => id));
  const [down, stale, waiting] = ["down", "stale", "waiting"].map(named);
  const errors = [...(audit?.findings ?? []), ...subClusters.flatMap(({ findings }) => findings)]
    .filter(({ severity }) => severity === "error").length;
  return [
    solveError && notice("error", "The last solve failed.", `Any figures are from an earlier one. ${solveError}`),
    reloadError && notice("error", "The last reload has not taken effect.", reloadError),
    down && notice("error", `Down: ${down}.`, "What is down is left out of the figures."),
    stale && notice("warning", `Stale data: ${stale}.`, "The figures rest on the last good reading."),
    waiting && notice("warning", `Not read yet: ${waiting}.`, ""),
    errors > 0 && notice("error", `The audit found ${counted(errors, "error")}.`, "See Sub-clusters."),
    apply && ["refused", "failed"].includes(apply.outcome) &&
      notice("error", `The last apply ${apply.outcome === "failed" ? "failed" : "was refused"}.`, apply.message),
  ];
}

/**
 * @param {Status} status
 * @returns {Child[]}
 */
export function notices({ fleet, health, silence, unavailable }) {
  const warnings = fleet?.overview.warnings ?? [];
  const unroutable = fleet?.overview.unroutableWork ?? [];
  const lastHeard = silence?.lastHeard
    ? `Everything here is stale: it is from ${clockText(silence.lastHeard)}. ` : "";
  return [
    el("div", {},
      silence && notice("error", "The service does not answer.", `${lastHeard}${silence.cause} Trying again.`),
      fleet && unavailable && notice("error", "The figures are stale.", unavailable),
      health && healthNotices(health)),
    unroutable.length > 0 && el("details.notice.error", {},
      el("summary", {}, `Work of ${counted(new Set(unroutable.map(({ queue }) => queue)).size, "queue")} has nowhere to go`),
      unroutableList(unroutable)),
    warnings.length > 0 && el("details.notice.warning", {},
      el("summary", {}, `${counted(warnings.length, "warning")} about the input`),
      el("ul", {}, warnings.map((warning) => el("li", {}, warning)))),
  ];
}

/** @param {Status} status */
export function connectionBadge({ health, silence }) {
  if (silence) return el("span.badge.error", {}, "✕ Not connected");
  return health ? el("span.badge.good", {}, "● Connected") : el("span.badge", {}, "Connecting…");
}
