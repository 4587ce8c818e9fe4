import { byId, closestData, control, el, render } from "../widgets/dom.js";

/**
 * By its byte-order mark or its XML declaration, since File.text() knows only UTF-8.
 * @param {File} file
 */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed or cannot be read. Choose it again.`);
  }));
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(start)?.[1];
  const marked = start.startsWith("\xff\xfe") ? "utf-16le" : start.startsWith("\xfe\xff") ? "utf-16be" : null;
  return new TextDecoder(marked ?? declared).decode(bytes);
}

/** The part of the what-if form that gives sub-clusters other scheduler files. */
export class QueueFiles {
  #subCluster = control("file-sub-cluster", HTMLSelectElement);
  #chooser = control("queue-file", HTMLInputElement);
  /** @type {Map<string, File>} */
  #files = new Map();

  constructor() {
    this.#chooser.addEventListener("change", () => {
      const file = this.#chooser.files?.[0];
      if (file) this.#files.set(this.#subCluster.value, file);
      this.#chooser.value = "";
      this.#draw();
    });
    byId("queue-files").addEventListener("click", (event) => {
      const id = closestData(event, "file");
      if (id === null) return;
      this.#files.delete(id);
      this.#draw();
      this.#subCluster.focus();
    });
  }

  /** @param {string[]} ids */
  offer(ids) {
    const chosen = this.#subCluster.value;
    render(this.#subCluster, ids.map((id) => el("option", { value: id }, id)));
    if (ids.includes(chosen)) this.#subCluster.value = chosen;
  }

  clear() {
    this.#files.clear();
    this.#draw();
  }

  /** One clause for each file. */
  premise() {
    return [...this.#files].map(([id, file]) => `${id} has the queues of ${file.name}`);
  }

  /** @returns {Promise<[string, string][]>} Each sub-cluster's id, and the text of its file. */
  texts() {
    return Promise.all([...this.#files].map(async ([id, file]) => [id, await textOf(file)]));
  }

  #draw() {
    render(byId("queue-files"), [...this.#files].map(([id, file]) => el("li", {},
      el("span", {}, `${id}: ${file.name}`),
      el("button.link", { type: "button", "data-file": id, "aria-label": `Remove the file of ${id}` }, "✕"))));
  }
}
