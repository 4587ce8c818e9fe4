import { defaultLabelTag } from "../widgets/badges.js";
import { closestData, el, render } from "../widgets/dom.js";
/** @import { Child } from "../widgets/dom.js" */
/** @import { Row } from "./outline.js" */

/**
 * What stands to the right of the queues' names. Column 0 is the name.
 * @typedef {object} Columns
 * @property {string} kind Classes for the style sheet.
 * @property {number} count
 * @property {number} [width] If given, all have this width, only those in sight are drawn, and arrow keys
 *   walk them.
 * @property {(column: number) => HTMLElement} heading
 * @property {(row: Row) => (column: number) => HTMLElement} cells
 * @property {() => Child[]} legend
 */

const ROW_HEIGHT = 32;
const HEADING_HEIGHT = 44;
const SPARE_ROWS = 6;

/** @param {number} room The width of the grid. */
export function nameWidth(room) {
  return Math.round(Math.min(90 + room / 8, 320));
}

/**
 * A tree grid that draws only what is in sight. The focus stays on its container and the cursor is a path,
 * so neither is lost when rows change.
 */
export class Grid {
  #element;
  #actions;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Columns | null} */
  #columns = null;
  #cursorRow = 0;
  #cursorColumn = 0;
  /** @type {string | null} */
  #selected = null;

  /**
   * @param {HTMLElement} element
   * @param {{open: (path: string) => void, toggle: (path: string) => void}} actions
   */
  constructor(element, actions) {
    this.#element = element;
    this.#actions = actions;
    element.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    element.style.setProperty("--heading-height", `${HEADING_HEIGHT}px`);
    element.addEventListener("scroll", () => this.#draw());
    element.addEventListener("keydown", (event) => this.#onKey(event));
    element.addEventListener("click", (event) => this.#onClick(event));
    new ResizeObserver(() => this.#draw()).observe(element);
  }

  /**
   * The cursor and the topmost row stay on their queues, if those are still listed.
   * @param {Row[]} rows
   * @param {Columns} columns
   * @param {string | null} selected
   */
  show(rows, columns, selected) {
    const { scrollTop } = this.#element;
    const top = Math.floor(scrollTop / ROW_HEIGHT);
    const [topPath, cursorPath] = [top, this.#cursorRow].map((index) => this.#rows[index]?.queue.path);
    this.#rows = rows;
    this.#columns = columns;
    this.#selected = selected;
    const cursor = this.#indexOf(cursorPath);
    this.#place(cursor < 0 ? this.#cursorRow : cursor, this.#cursorColumn);
    this.#draw();
    const newTop = this.#indexOf(topPath);
    if (newTop >= 0 && newTop !== top) {
      this.#element.scrollTop = scrollTop + (newTop - top) * ROW_HEIGHT;
      this.#draw();
    }
  }

  /** @param {string} path */
  reveal(path) {
    const index = this.#indexOf(path);
    if (index >= 0) this.#moveTo(index, this.#cursorColumn);
  }

  revealFirstMatch() {
    this.#element.scrollTop = 0;
    this.#moveTo(this.#rows.findIndex((row) => row.matches), 0);
  }

  /** @param {string | undefined} path */
  #indexOf(path) {
    return this.#rows.findIndex((row) => row.queue.path === path);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #place(row, column) {
    this.#cursorRow = Math.max(0, Math.min(row, this.#rows.length - 1));
    this.#cursorColumn = this.#columns?.width ? Math.max(0, Math.min(column, this.#columns.count)) : 0;
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #moveTo(row, column) {
    this.#place(row, column);
    const view = this.#element;
    const top = this.#cursorRow * ROW_HEIGHT;
    const bottom = top + ROW_HEIGHT + HEADING_HEIGHT;
    view.scrollTop = Math.min(top, Math.max(view.scrollTop, bottom - view.clientHeight));
    const width = this.#columns?.width;
    if (width) {
      const left = Math.max(0, this.#cursorColumn - 1) * width;
      const right = left + width + nameWidth(view.clientWidth);
      view.scrollLeft = Math.min(left, Math.max(view.scrollLeft, right - view.clientWidth));
    }
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const index = this.#cursorRow;
    const column = this.#cursorColumn;
    const row = this.#rows[index];
    if (!row || event.altKey || event.metaKey) return;
    const page = Math.max(1, Math.floor((this.#element.clientHeight - HEADING_HEIGHT) / ROW_HEIGHT) - 1);
    const walksColumns = Boolean(this.#columns?.width);
    const withinRow = column > 0 && !event.ctrlKey;
    const toggle = () => row.expanded !== undefined && this.#actions.toggle(row.queue.path);
    /** @type {Record<string, (() => unknown) | undefined>} */
    const keys = {
      ArrowDown: () => this.#moveTo(index + 1, column),
      ArrowUp: () => this.#moveTo(index - 1, column),
      PageDown: () => this.#moveTo(index + page, column),
      PageUp: () => this.#moveTo(index - page, column),
      Home: () => (withinRow ? this.#moveTo(index, 0) : this.#moveTo(0, column)),
      End: () => (withinRow ? this.#moveTo(index, Infinity) : this.#moveTo(Infinity, column)),
      ArrowRight: () => {
        if (column === 0 && row.expanded === false) toggle();
        else if (walksColumns) this.#moveTo(index, column + 1);
        else if (row.expanded) this.#moveTo(index + 1, 0);
      },
      ArrowLeft: () => {
        if (column > 0) this.#moveTo(index, column - 1);
        else if (row.expanded) toggle();
        else this.#moveTo(this.#rows.findIndex((other) => other.id === row.queue.parent), 0);
      },
      " ": toggle,
      Enter: () => this.#actions.open(row.queue.path),
    };
    const action = keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const index = closestData(event, "row");
    if (index === null) return;
    const { path } = this.#rows[Number(index)].queue;
    this.#place(Number(index), Number(closestData(event, "column")));
    if (closestData(event, "toggle") !== null) this.#actions.toggle(path);
    else this.#actions.open(path);
  }

  #draw() {
    const columns = this.#columns;
    const view = this.#element;
    if (!columns) return;
    const { count, width } = columns;
    // When the list shrinks, the browser clamps the scroll position only after this has drawn.
    const inSight = Math.ceil(view.clientHeight / ROW_HEIGHT);
    const top = Math.min(Math.floor(view.scrollTop / ROW_HEIGHT), this.#rows.length - inSight);
    const firstRow = Math.max(0, top - SPARE_ROWS);
    const skipped = width ? Math.max(0, Math.floor(view.scrollLeft / width) - 1) : 0;
    const drawn = Math.min(count - skipped, width ? Math.ceil(view.clientWidth / width) + 1 : count);
    const numbers = Array.from({ length: drawn }, (_, offset) => skipped + offset + 1);

    const headings = [el("div.name", {}, "Queue"), ...numbers.map(columns.heading)];
    numberCells(headings, numbers, "columnheader");
    const names = nameWidth(view.clientWidth);
    const style = `height:${HEADING_HEIGHT + this.#rows.length * ROW_HEIGHT}px;--name-width:${names}px;` + (width
      ? `min-width:${names + count * width}px;--column-width:${width}px;--skipped:${skipped * width}px` : "");
    render(view, el(`div.sheet.${columns.kind}`, { role: "rowgroup", style },
      el("div.row.heading", { role: "row", "aria-rowindex": 1 }, headings),
      this.#rows.slice(firstRow, firstRow + inSight + 2 * SPARE_ROWS)
        .map((row, offset) => this.#rowElement(row, firstRow + offset, columns, numbers))));
    view.setAttribute("aria-rowcount", String(this.#rows.length + 1));
    view.setAttribute("aria-colcount", String(count + 1));
    view.setAttribute("aria-activedescendant", view.querySelector(".cursor")?.id ?? "");
  }

  /**
   * @param {Row} row
   * @param {number} index
   * @param {Columns} columns
   * @param {number[]} numbers The columns to draw.
   */
  #rowElement(row, index, columns, numbers) {
    const isParent = row.expanded !== undefined;
    const cells = [
      el("div.name", { style: `--depth:${Math.min(row.depth, 8)}`, title: row.queue.path },
        el("span.twisty", { "data-toggle": isParent && "", "aria-hidden": "true" }),
        el("span", {}, row.queue.name), defaultLabelTag(row.queue)),
      ...numbers.map(columns.cells(row)),
    ];
    numberCells(cells, numbers, "gridcell");
    const element = el(row.matches ? "div.row" : "div.row.context", {
      role: "row",
      style: `top:${HEADING_HEIGHT + index * ROW_HEIGHT}px`,
      "data-row": index,
      "aria-rowindex": index + 2,
      "aria-level": row.depth + 1,
      "aria-expanded": isParent && String(row.expanded),
      "aria-selected": String(row.queue.path === this.#selected),
    }, cells);
    if (index === this.#cursorRow) {
      const cursor = columns.width ? cells[[0, ...numbers].indexOf(this.#cursorColumn)] : element;
      cursor?.classList.add("cursor");
      cursor?.setAttribute("id", `cursor-${index}-${this.#cursorColumn}`);
    }
    return element;
  }
}

/**
 * @param {HTMLElement[]} cells The name, and then one for each of `numbers`.
 * @param {number[]} numbers
 * @param {string} role
 */
function numberCells(cells, numbers, role) {
  for (const [position, column] of [0, ...numbers].entries()) {
    cells[position].setAttribute("role", role);
    cells[position].setAttribute("aria-colindex", String(column + 1));
    cells[position].setAttribute("data-column", String(column));
  }
}
