// The app's Home tab.

import { drawBlock } from "./blocks.js";
import { fill, h, sync } from "./dom.js";
import { avatar } from "./icons.js";

export class HomePane {
  #actions;
  #header = h("header.pane-header");
  #blocks = h("div.blocks.home");

  constructor(node, actions) {
    this.#actions = actions;
    fill(node, this.#header, h("div.scroller", { tabindex: 0 }, this.#blocks));
  }

  update(state) {
    const { home } = state;
    fill(this.#header, h("h1", {}, avatar(state.bot, state), state.people[state.bot].name), h("span.note", {}, "Home"));
    const onAct = (what) => this.#actions.attempt("click", { view: home.id, ...what });
    const item = (block, key) => ({ key, data: [block, home.id, state.locale], draw: () => drawBlock(block, state, onAct) });
    const empty = { key: "empty", draw: () => h("p.note", {}, "The app has not put anything here yet.") };
    sync(this.#blocks, home ? home.view.blocks.map(item) : [empty]);
  }
}
