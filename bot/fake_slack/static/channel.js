// The middle pane: a channel, or the direct messages with the bot.

import { Composer } from "./composer.js";
import { fill, h, sync } from "./dom.js";
import { avatar } from "./icons.js";
import { drawMessage } from "./message.js";
import { Scroller } from "./scroller.js";
import { HELPDESK, channelIcon, channelName } from "./sidebar.js";

export class ChannelPane {
  #actions;
  #header = h("header.pane-header");
  #scroller = new Scroller("Messages");
  #chips = h("div.chips", { role: "group", "aria-label": "Things to try" });
  #composer = new Composer("channel", (text, files) => this.#send(text, files));

  constructor(node, actions) {
    this.#actions = actions;
    fill(node, this.#header, this.#scroller.node, h("footer.pane-footer", {}, this.#chips, this.#composer.node));
  }

  update(channel, state) {
    const key = `${state.me}/${channel.id}`;
    fill(
      this.#header,
      h("h1", {}, channelIcon(channel, state), channel.name),
      channel.direct && h("span.badge", {}, "APP"),
      channel.sharedOutside && h("span.note", {}, "Shared with another organisation"),
    );
    this.#scroller.update(key, this.#items(channel, state));
    this.#composer.update(key, `Message ${channelName(channel)}`, state);
    const chips = channel.id === state.ticketChannel ? [] : state.suggestions.map((text) => this.#chip(text, channel, state));
    sync(this.#chips, state.ticketChannel ? [this.#ticketChip(), ...chips] : chips);
  }

  #items(channel, state) {
    const here = state.messages.filter((message) => message.channel === channel.id);
    const item = (message) => {
      const replies = here.filter((other) => other.thread === (message.thread ?? message.ts) && !other.ephemeral);
      const thread = {
        count: replies.length,
        users: [...new Set(replies.map((reply) => reply.user))],
        lastTs: replies.at(-1)?.ts,
        waiting: message.ts in state.statuses,
      };
      const draw = () => drawMessage(message, thread, state, this.#actions);
      return { key: message.ts, data: [message, thread, state.me, state.locale], draw };
    };
    return [
      { key: "intro", data: channel, draw: () => drawIntro(channel, state) },
      ...here.filter((message) => !message.thread || message.broadcast).map(item),
    ];
  }

  #ticketChip() {
    const attributes = { type: "button", onclick: () => this.#actions.go(HELPDESK) };
    return { key: HELPDESK, data: HELPDESK, draw: () => h("button.chip", attributes, "Write a ticket as a customer") };
  }

  #chip(text, channel, state) {
    const isCommand = text.startsWith("/");
    const typed = isCommand || channel.direct ? text : `@${state.people[state.bot].name} ${text}`;
    const attributes = { type: "button", title: text, testid: "suggestion", onclick: () => this.#send(typed) };
    return { key: text, data: typed, draw: () => h(isCommand ? "button.chip.command" : "button.chip", attributes, text) };
  }

  #send(text, files = []) {
    this.#scroller.toEnd();
    return this.#actions.send(text, null, files);
  }
}

function drawIntro(channel, state) {
  const bot = state.people[state.bot].name;
  const start = channel.direct ? "Ask about an order in plain words" : ["Mention ", h("span.mention", {}, `@${bot}`), " with a request"];
  const how = channel.id === state.ticketChannel ? "Each ticket from the helpdesk gets a thread here" : [start, ", or type ", h("code", {}, "/cs help")];
  const advice = [how, ". Nothing in the shop changes until a person approves it."];
  return h(
    "div.intro",
    {},
    channel.direct && avatar(state.bot, state),
    h("h2", {}, channel.direct ? bot : `Welcome to ${channelName(channel)}`),
    h("p.text", {}, channel.hasBot ? advice : `${bot} has not been added to this channel.`),
  );
}
