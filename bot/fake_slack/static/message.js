// One message, and the sign that an answer is on its way.

import { drawBlock } from "./blocks.js";
import { formatDate } from "./dates.js";
import { h } from "./dom.js";
import { withEmoji } from "./emoji.js";
import { avatar, icon } from "./icons.js";
import { mrkdwn } from "./mrkdwn.js";

/** `thread` is `{count, users, lastTs, waiting}` in a channel, and null inside a thread. */
export function drawMessage(message, thread, state, actions) {
  const author = state.people[message.user];
  const openThread = () => actions.go(message.channel, message.thread ?? message.ts);
  const target = { channel: message.channel, ts: message.ts };
  const onAct = (what) => actions.attempt("click", { ...target, ...what });
  const content = message.blocks.length
    ? message.blocks.map((block) => drawBlock(block, state, onAct))
    : h("div.text", {}, mrkdwn(message.text, state), message.edited && h("span.edited", {}, " (edited)"));
  const canReply = thread && !message.ephemeral;
  return h(
    message.ephemeral ? "article.message.ephemeral" : "article.message",
    { testid: "message", "data-ts": message.ts, "data-from-bot": message.user === state.bot },
    message.ephemeral && h("div.only-you", {}, icon("eye"), "Only visible to you"),
    avatar(message.user, state),
    h(
      "div.message-body",
      {},
      h(
        "div.byline",
        {},
        h("strong", {}, author.name),
        author.isBot && h("span.badge", {}, "APP"),
        h("time", { title: formatDate(message.ts, "{date_long} {time_secs}") }, formatDate(message.ts, "{time}")),
        message.trace && h("a.trace", { href: message.trace, target: "_blank", testid: "trace-link" }, "Trace"),
      ),
      message.steps.map(drawStep),
      h("div.blocks", { testid: "content", "aria-busy": message.streaming && "true" }, content),
      message.forwarded.map(({ author, text }) =>
        h("div.text", { testid: "forwarded" }, h("blockquote", {}, h("strong", {}, author), "\n", mrkdwn(text, state))),
      ),
      message.files.map(drawFile),
      message.reactions.map((name) => h("span.pill", { title: name }, `${withEmoji(`:${name}:`)} 1`)),
      canReply && (thread.count > 0 || thread.waiting) && drawReplies(thread, state, openThread),
    ),
    !message.ephemeral &&
      h(
        "div.message-tools",
        {},
        canReply && tool("reply", "Reply in thread", openThread),
        tool("forward", `Forward to ${state.people[state.bot].name}`, () => actions.forward(target)),
        Object.entries(state.shortcuts).map(([action, name]) => tool("bolt", name, () => actions.shortcut(message, action))),
      ),
  );
}

function tool(picture, label, onclick) {
  return h("button.icon-button", { type: "button", title: label, "aria-label": label, onclick }, icon(picture));
}

export function replyCount(count) {
  return count === 1 ? "1 reply" : `${count} replies`;
}

export function drawWorking(state, status) {
  return h(
    "div.working",
    { testid: "working" },
    avatar(state.bot, state),
    `${state.people[state.bot].name} ${status}`,
    dots(),
  );
}

function dots() {
  return h("span.dots", { "aria-hidden": "true" }, h("i"), h("i"), h("i"));
}

function drawStep({ title, status }) {
  const sign = { complete: icon("check"), error: icon("close") }[status] ?? dots();
  return h("div.step", { testid: "step" }, sign, title);
}

function drawFile({ name, url, isPicture, preview }) {
  const picture = isPicture && url && h("img", { src: url, alt: "" });
  const title = h("strong", {}, icon("clip"), name);
  return h("a.file", { href: url, target: "_blank", testid: "file" }, title, preview && h("span", {}, preview), picture);
}

function drawReplies({ count, users, lastTs, waiting }, state, onclick) {
  return h(
    "button.replies",
    { type: "button", testid: "replies", onclick },
    (count ? users : [state.bot]).map((user) => avatar(user, state)),
    count > 0 && h("strong", {}, replyCount(count)),
    h("span", {}, waiting ? "Working…" : `Last reply ${formatDate(lastTs, "{date_short_pretty} at {time}")}`),
  );
}
