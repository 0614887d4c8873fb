// What mrkdwn and Markdown share: spans found by pattern, and Slack's `<…>` markup.

import { formatDate } from "./dates.js";
import { h } from "./dom.js";
import { withEmoji } from "./emoji.js";

export function unescape(text) {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

export function plain(text) {
  return withEmoji(unescape(text));
}

/** Text between two `mark`s, where they don't stand inside a word. */
export function between(mark) {
  const edge = "[\\p{L}\\p{N}]";
  return new RegExp(`(?<!${edge})${mark}(?=\\S)(.*?\\S)${mark}(?!${edge})`, "u");
}

/** Splits `text` by the `[pattern, draw]` rule that matches first, again and again. */
export function spans(text, rules) {
  const nodes = [];
  let rest = text;
  while (rest) {
    const matches = rules.map(([pattern, draw]) => ({ match: pattern.exec(rest), draw }));
    const [first] = matches.filter(({ match }) => match).sort((a, b) => a.match.index - b.match.index);
    if (!first) break;
    nodes.push(plain(rest.slice(0, first.match.index)), first.draw(first.match));
    rest = rest.slice(first.match.index + first.match[0].length);
  }
  return [...nodes, plain(rest)];
}

export function link(url, label) {
  if (!/^(https?|mailto|tel):/i.test(url)) return label;
  const elsewhere = !url.startsWith(`${location.origin}/#`);
  return h("a", { href: url, title: url, target: elsewhere && "_blank", rel: "noopener noreferrer" }, label);
}

export function sharedRules(state) {
  return [
    [/`([^`\n]+)`/, ([, code]) => h("code", {}, literal(code))],
    [/<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>/, ([, target, label]) => angled(target, label, state)],
  ];
}

/** Code shows a link as the text that was typed. */
export function literal(code) {
  return unescape(code.replace(/<((?:https?|mailto):[^<>|]*)(?:\|([^<>]*))?>/g, (_, url, label) => label ?? url));
}

function angled(target, label, state) {
  const id = target.slice(1);
  if (target.startsWith("@")) {
    return h(id === state.me ? "span.mention.me" : "span.mention", {}, `@${state.people[id]?.name ?? label ?? id}`);
  }
  if (target.startsWith("#")) {
    const name = state.channels.find((channel) => channel.id === id)?.name ?? label ?? id;
    return h("a.mention", { href: `#${id}` }, `#${name}`);
  }
  if (target.startsWith("!date^")) {
    const [, seconds, pattern = ""] = target.split("^");
    return formatDate(seconds, pattern) ?? unescape(label ?? "");
  }
  if (target.startsWith("!")) return h("span.mention", {}, label ?? `@${id.replace("subteam^", "")}`);
  return link(unescape(target), unescape(label ?? target));
}
