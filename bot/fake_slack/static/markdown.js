// The Markdown of a `markdown` block.

import { h } from "./dom.js";
import { between, link, literal, sharedRules, spans, unescape } from "./inline.js";

const STYLES = [
  [between("\\*\\*"), "strong"],
  [between("__"), "strong"],
  [between("~~"), "s"],
  [between("\\*"), "em"],
  [between("_"), "em"],
];

export function markdown(text, state) {
  const inline = (part) => spans(part, rules);
  const rules = [
    [/\\([!-/:-@[-`{-~])/, ([, character]) => character],
    [/\[([^\]\n]+)\]\(([^\s)]+)\)/, ([, label, url]) => link(unescape(url), inline(label))],
    ...sharedRules(state),
    ...STYLES.map(([pattern, tag]) => [pattern, ([, inner]) => h(tag, {}, inline(inner))]),
  ];
  const lines = (found, mark) => found.trimEnd().split("\n").map((line) => line.replace(mark, ""));
  const items = (found) => lines(found, /^ *\S+ +/).map((line) => h("li", {}, inline(line)));
  const kinds = [
    [/^```.*\n([^]*?)\n?```/, ([, code]) => h("pre", {}, literal(code))],
    [/^#{1,6} +(.*)/, ([, title]) => h("p", {}, h("strong", {}, inline(title)))],
    [/^-{3,}(?:\n|$)/, () => h("hr")],
    [/^(?: *[-*+] +.*\n?)+/, ([found]) => h("ul", {}, items(found))],
    [/^(?= *(\d+))(?: *\d+[.)] +.*\n?)+/, ([found, start]) => h("ol", { start }, items(found))],
    [/^(?:(?:>|&gt;).*\n?)+/, ([found]) => h("blockquote", {}, inline(lines(found, /^(?:>|&gt;) ?/).join("\n")))],
    [/^[^\n]+(?:\n(?! *[-*+] | *\d+[.)] |#+ |>|&gt;|```)[^\n]+)*/, ([found]) => h("p", {}, inline(found))],
  ];
  const nodes = [];
  let rest = text.trim();
  while (rest) {
    const [pattern, draw] = kinds.find(([candidate]) => candidate.test(rest));
    const match = pattern.exec(rest);
    nodes.push(draw(match));
    rest = rest.slice(match[0].length).replace(/^\n+/, "");
  }
  return nodes;
}
