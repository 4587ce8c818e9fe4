// A queue against its guarantee, and a cell against its ideal. The program says what a queue is short of.
/** @import { Cell, Queue } from "./replies.js" */

/** @typedef {"short" | "below" | "borrowing" | "waiting" | "spare" | "unlabelled" | "met" | "idle" | "absent"} StandingKind */
/** @typedef {{kind: StandingKind, amount: number}} Standing */

/**
 * @param {Queue} queue
 * @param {number} resource
 * @returns {Standing}
 */
export function queueStanding(queue, resource) {
  const unlabelled = queue.unlabelled?.[resource] ?? 0;
  const used = queue.used[resource] - unlabelled;
  const guaranteed = queue.guaranteed[resource];
  const pending = queue.pending[resource];
  if (queue.absent) return { kind: "absent", amount: 0 };
  if (queue.short[resource] > 0) return { kind: "short", amount: queue.short[resource] };
  if (used > guaranteed) return { kind: "borrowing", amount: used - guaranteed };
  if (pending > 0) return { kind: "waiting", amount: pending };
  if (unlabelled > 0) return { kind: "unlabelled", amount: unlabelled };
  return { kind: used > 0 ? "met" : "idle", amount: 0 };
}

/**
 * @param {Queue} queue
 * @param {Cell} cell
 * @param {number} resource
 * @returns {Standing}
 */
export function cellStanding(queue, cell, resource) {
  const used = cell.used[resource];
  const ideal = cell.ideal[resource];
  const pending = cell.pending[resource];
  if (used < ideal) return { kind: "below", amount: ideal - used };
  if (used > ideal) return { kind: "borrowing", amount: used - ideal };
  if (used > 0 && cell.unlabelled?.[resource] === used) return { kind: "unlabelled", amount: 0 };
  const labelled = queue.used[resource] - (queue.unlabelled?.[resource] ?? 0);
  if (used > 0 && labelled > queue.guaranteed[resource]) return { kind: "spare", amount: 0 };
  if (pending > 0) return { kind: "waiting", amount: pending };
  return { kind: used > 0 ? "met" : "idle", amount: 0 };
}
