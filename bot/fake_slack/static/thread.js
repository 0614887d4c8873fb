// The right pane: one thread.

import { Composer } from "./composer.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { drawMessage, drawWorking, replyCount } from "./message.js";
import { Scroller } from "./scroller.js";
import { channelName } from "./sidebar.js";

export class ThreadPane {
  #actions;
  #parent;
  #where = h("span.note");
  #scroller = new Scroller("Replies");
  #composer = new Composer("thread", (text, files) => {
    this.#scroller.toEnd();
    return this.#actions.send(text, this.#parent.ts, files);
  });

  constructor(node, actions) {
    this.#actions = actions;
    const onclick = () => actions.go(this.#parent.channel);
    const close = h("button.icon-button", { type: "button", "aria-label": "Close thread", onclick }, icon("close"));
    const header = h("header.pane-header", {}, h("h2", {}, "Thread"), this.#where, close);
    fill(node, header, this.#scroller.node, h("footer.pane-footer", {}, this.#composer.node));
  }

  update(parent, channel, state) {
    this.#parent = parent;
    const replies = state.messages.filter((message) => message.thread === parent.ts);
    const item = (message) => ({
      key: message.ts,
      data: [message, state.me, state.locale],
      draw: () => drawMessage(message, null, state, this.#actions),
    });
    const count = replies.filter((reply) => !reply.ephemeral).length;
    const rule = { key: "count", data: count, draw: () => h("div.count", {}, replyCount(count)) };
    const items = [item(parent), ...(count ? [rule] : []), ...replies.map(item)];
    const status = state.statuses[parent.ts];
    if (status) items.push({ key: "working", data: status, draw: () => drawWorking(state, status) });
    this.#where.textContent = channelName(channel);
    this.#scroller.update(parent.ts, items);
    this.#composer.update(`${state.me}/${parent.ts}`, "Reply…", state);
  }
}
