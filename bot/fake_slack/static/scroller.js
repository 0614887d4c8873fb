// A list of messages that follows new ones only while the reader is at its end.

import { h, sync } from "./dom.js";

const NEAR_END_PX = 40;

export class Scroller {
  #list;
  #key = null;
  #following = true;
  #positions = new Map();

  constructor(label) {
    this.#list = h("div.messages", { role: "log", "aria-label": label });
    this.node = h("div.scroller", { testid: "scroller", tabindex: 0, onscroll: () => this.#scrolled() }, this.#list);
    const resizes = new ResizeObserver(() => this.#following && this.toEnd());
    resizes.observe(this.node);
    resizes.observe(this.#list);
  }

  update(key, items) {
    sync(this.#list, items);
    if (key !== this.#key) {
      this.#key = key;
      this.#following = !this.#positions.has(key);
      this.node.scrollTop = this.#positions.get(key) ?? 0;
    }
    if (this.#following) this.toEnd();
  }

  toEnd() {
    this.#following = true;
    this.node.scrollTop = this.node.scrollHeight;
  }

  #scrolled() {
    const { scrollHeight, scrollTop, clientHeight } = this.node;
    this.#following = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    if (this.#following) this.#positions.delete(this.#key);
    else this.#positions.set(this.#key, scrollTop);
  }
}
