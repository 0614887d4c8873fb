// Slack's own text format.

import { h } from "./dom.js";
import { between, literal, plain, sharedRules, spans, unescape } from "./inline.js";

const STYLES = [[between("\\*"), "strong"], [between("_"), "em"], [between("~"), "s"]];
const QUOTE_MARK = /^(?:&gt;|>) ?/gm;
const QUOTED_LINES = /((?:^(?:&gt;|>).*(?:\n|$))+)/m;

/** A Block Kit text object. */
export function textObject({ type, text, emoji }, state) {
  if (type === "mrkdwn") return mrkdwn(text, state);
  return emoji === false ? unescape(text) : plain(text);
}

export function mrkdwn(text, state) {
  const styled = STYLES.map(([pattern, tag]) => [pattern, ([, inner]) => h(tag, {}, spans(inner, rules))]);
  const rules = [...sharedRules(state), ...styled];
  const quote = (lines) => h("blockquote", {}, spans(lines.replace(QUOTE_MARK, "").trimEnd(), rules));
  // Splitting on a pattern with one group puts what it matched at the odd places.
  const prose = (part) => part.split(QUOTED_LINES).map((lines, at) => (at % 2 ? quote(lines) : spans(lines, rules)));
  return text.split(/\n?```\n?([^]*?)\n?```\n?/).map((part, at) => (at % 2 ? h("pre", {}, literal(part)) : prose(part)));
}
