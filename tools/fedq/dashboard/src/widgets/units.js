// Figures as people read them. The program puts its table of units and digits in the page.
import { control } from "./dom.js";
/** @import { UnitTable } from "../data/replies.js" */

/** @type {UnitTable} */
const UNITS = JSON.parse(control("units", HTMLMetaElement).content);
export const MEMORY = UNITS.memoryResource;
/** By the most decimals. The program too rounds a tie to the even digit. */
const BY_DECIMALS = Array.from({ length: UNITS.mostDecimals + 1 }, (_, most) =>
  new Intl.NumberFormat("en-US", { maximumFractionDigits: most, roundingMode: "halfEven" }));
const BRIEF_FORMAT = new Intl.NumberFormat("en-US", { notation: "compact" });
const LIST_FORMAT = new Intl.ListFormat("en-GB");

/**
 * Memory in the first unit that brings its figure below `limit`.
 * @param {number} amount
 * @param {number} limit
 */
function scaledMemory(amount, limit) {
  let value = amount;
  let unit = 0;
  for (; value >= limit && unit + 1 < UNITS.memoryUnits.length; ++unit) value /= UNITS.memoryUnitStep;
  return { value, unit: UNITS.memoryUnits[unit] };
}

/**
 * The amount of memory in one of the unit that starts with this letter.
 * @param {string} letter
 */
export function memoryUnitSize(letter) {
  return UNITS.memoryUnitStep ** UNITS.memoryUnits.findIndex((unit) => unit[0] === letter.toUpperCase());
}

/**
 * As the tables of the command line have it.
 * @param {number} amount
 * @param {string} resource
 */
export function amountText(amount, resource) {
  if (resource !== MEMORY || amount === 0) return BY_DECIMALS[UNITS.mostDecimals].format(amount);
  const { value, unit } = scaledMemory(amount, UNITS.memoryUnitStep);
  const decimals = value < UNITS.fewerDecimalsFrom ? UNITS.mostDecimals : UNITS.mostDecimals - 1;
  return `${BY_DECIMALS[decimals].format(value)}\u00a0${unit}`;
}

/**
 * For a sentence, where a bare number would not say of what.
 * @param {number} amount
 * @param {string} resource
 */
export function namedAmountText(amount, resource) {
  return amountText(amount, resource) + (resource === MEMORY ? "" : ` ${resource}`);
}

/**
 * Two or three digits and a letter, as in 1.2T.
 * @param {number} amount
 * @param {string} resource
 */
export function briefAmountText(amount, resource) {
  if (resource !== MEMORY) return BRIEF_FORMAT.format(amount);
  const { value, unit } = scaledMemory(amount, 999.5);
  return BY_DECIMALS[value < 10 ? 1 : 0].format(value) + unit[0];
}

/**
 * Only all is 100%, and only nothing is 0%.
 * @param {number} part
 * @param {number} whole
 */
export function percentText(part, whole) {
  if (whole === 0) return "–";
  const percent = (100 * part) / whole;
  if (percent > 0 && percent < 0.1) return "<0.1%";
  return BY_DECIMALS[1].format(part < whole ? Math.min(percent, 99.9) : percent) + "%";
}

/** @param {number} seconds */
export function durationText(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${BY_DECIMALS[seconds < 10 ? 1 : 0].format(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${BY_DECIMALS[0].format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * With the date, unless that is today.
 * @param {Date} time
 */
export function clockText(time) {
  const today = time.toDateString() === new Date().toDateString();
  return today ? time.toLocaleTimeString() : time.toLocaleString();
}

/**
 * The first few, and how many more.
 * @param {string[]} names
 */
export function namesText(names) {
  return LIST_FORMAT.format(names.length > 5 ? [...names.slice(0, 4), `${names.length - 4} more`] : names);
}

/**
 * YARN takes no label with brackets.
 * @param {string} label
 */
export function partitionName(label) {
  return label || "(default)";
}
