// Getting around: the list of conversations, and the switch between personas.

import { h, sync } from "./dom.js";
import { avatar, icon } from "./icons.js";

export const SHOP = "shop";
export const HELPDESK = "helpdesk";
export const HOME = "home";

export function channelName(channel) {
  return channel.direct ? channel.name : `#${channel.name}`;
}

export function channelIcon(channel, state) {
  return channel.direct ? avatar(state.bot, state) : icon(channel.private ? "lock" : "hash");
}

export function updateSidebar(node, state, { place, shopChanges, go }) {
  const heading = (text) => ({ key: `heading ${text}`, draw: () => h("h2", {}, text) });
  const entry = (id, testid, picture, name, count = 0) => ({
    key: id,
    data: [id === place, count],
    draw: () =>
      h(
        "button.entry",
        { type: "button", testid, "aria-current": id === place && "page", onclick: () => go(id) },
        picture,
        h("span.entry-name", {}, name),
        count > 0 && h("span.unseen", { title: "Orders that changed", testid: "shop-changes" }, String(count)),
      ),
  });
  const conversation = (channel) =>
    entry(channel.id, channel.direct ? "open-dm" : `open-${channel.name}`, channelIcon(channel, state), channel.name);
  const consoleLink = () => h("a.entry", { href: state.console, target: "_blank", testid: "open-console" }, icon("chart"), "Console");
  sync(node, [
    heading("Channels"),
    ...state.channels.filter((channel) => !channel.direct).map(conversation),
    heading("App"),
    entry(HOME, "open-home", icon("home"), "Home"),
    ...state.channels.filter((channel) => channel.direct).map(conversation),
    ...(state.hasShop || state.ticketChannel || state.console ? [heading("Behind the scenes")] : []),
    ...(state.ticketChannel ? [entry(HELPDESK, "open-helpdesk", icon("reply"), "Helpdesk")] : []),
    ...(state.hasShop ? [entry(SHOP, "open-shop", icon("shop"), "Shop", shopChanges)] : []),
    ...(state.console ? [{ key: "console", draw: consoleLink }] : []),
  ]);
}

export function updatePersonas(node, state, become) {
  const persona = (user) => {
    const { name, title } = state.people[user];
    const pressed = String(user === state.me);
    const attributes = { type: "button", title, "aria-pressed": pressed, testid: `persona-${user}`, onclick: () => become(user) };
    return { key: user, data: pressed, draw: () => h("button.persona", attributes, avatar(user, state), name) };
  };
  sync(node, state.personas.map(persona));
}
