// The shop's orders, live, with what changed since the page was opened at the top.

import { fill, h, sync } from "./dom.js";
import { icon } from "./icons.js";
import { read } from "./server.js";

const COLUMNS = { order: "Order", customer: "Customer", items: "Items", total: "Total", status: "Status", since: "Returns and refunds", address: "Address" };
const MOST_ROWS = 200;
const TONES = [[/cancel|lost|fail/i, "bad"], [/return|exchange|refund/i, "after-sale"], [/^delivered/i, "good"], [/pending/i, "waiting"]];

export class ShopPane {
  #rows = null;
  #changes = new Map(); // order → its row before the latest change, oldest change first
  #unseen = new Set();
  #reading = false;
  #node;
  #onChange;
  #body = h("tbody");
  #summary = h("span.note", { role: "status" });
  #filter = h("input.control.filter", {
    type: "search",
    placeholder: "Filter orders",
    "aria-label": "Filter orders",
    testid: "shop-filter",
    oninput: () => this.#draw(),
  });

  constructor(node, onChange) {
    this.#node = node;
    this.#onChange = onChange;
    const headings = Object.entries(COLUMNS).map(([key, name]) => h(`th.${key}`, { scope: "col" }, name));
    fill(
      node,
      h("header.pane-header", {}, h("h1", {}, icon("shop"), "Shop"), this.#summary, this.#filter),
      h("div.scroller", { tabindex: 0 }, h("table.orders", {}, h("thead", {}, h("tr", {}, headings)), this.#body)),
    );
  }

  /** How many orders have changed since the person last looked. */
  unseen() {
    if (!this.#node.hidden) this.#unseen.clear();
    return this.#unseen.size;
  }

  async refresh() {
    if (this.#reading) return;
    this.#reading = true;
    const rows = await read("shop");
    this.#reading = false;
    if (!rows) {
      this.#summary.textContent = "The shop is not answering.";
      return;
    }
    for (const row of this.#rows ? rows : []) {
      const before = this.#rows.get(row.order) ?? {};
      if (Object.keys(COLUMNS).every((key) => before[key] === row[key])) continue;
      this.#changes.delete(row.order);
      this.#changes.set(row.order, before);
      this.#unseen.add(row.order);
    }
    this.#rows = new Map(rows.map((row) => [row.order, row]));
    this.#draw();
    this.#onChange();
  }

  #draw() {
    if (!this.#rows) return;
    const words = this.#filter.value.toLowerCase().split(/\s+/);
    const changed = [...this.#changes.keys()];
    const matching = [...this.#rows.values()]
      .filter((row) => words.every((word) => Object.values(row).join(" ").toLowerCase().includes(word)))
      .sort((a, b) => changed.indexOf(b.order) - changed.indexOf(a.order));
    const shown = matching.slice(0, MOST_ROWS);
    const total = this.#rows.size;
    const summary = `${shown.length < total ? `${shown.length} of ` : ""}${total} ${total === 1 ? "order" : "orders"}`;
    if (this.#summary.textContent !== summary) this.#summary.textContent = summary;
    const item = (row) => ({ key: row.order, data: row, draw: () => drawRow(row, this.#changes.get(row.order)) });
    sync(this.#body, shown.map(item));
  }
}

function drawRow(row, before) {
  const tone = TONES.find(([pattern]) => pattern.test(row.status))?.[1] ?? "neutral";
  const cell = (key) =>
    h(
      `td.${key}`,
      {},
      key === "status" ? h(`span.state.${tone}`, {}, row[key]) : row[key],
      Boolean(before?.[key]) && before[key] !== row[key] && h("small", {}, `was ${before[key]}`),
    );
  return h("tr", { testid: "shop-row", "data-changed": Boolean(before) }, Object.keys(COLUMNS).map(cell));
}
