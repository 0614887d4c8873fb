"""A model's Markdown as mrkdwn that can't ping anyone or disguise a link."""

import re
from collections.abc import Sequence
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.slack.views.markup import escape, spaced

# What is left off would swallow or change text that a model means as it stands.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    .enable(["strikethrough", "table"])
    .disable(["autolink", "code", "entity", "lheading", "reference"])
)
_MARKS = {"strong": "*", "em": "_", "s": "~"}
# CommonMark takes `**好。**了` for plain text, as it expects a space after the full stop.
_BOLD_BESIDE_WIDE = re.compile(r"\*\*(?=[^*\n]*[\u2e80-\uffef])([^*\s](?:[^*\n]*[^*\s])?)\*\*")


def from_markdown(text: str) -> str:
    return spaced(_blocks(SyntaxTreeNode(_PARSER.parse(text)).children, text.split("\n")), "*_~")


def _blocks(nodes: Sequence[SyntaxTreeNode], source: Sequence[str]) -> str:
    """Blank lines stay where the model put them."""
    lines = []
    for index, node in enumerate(nodes):
        if index and node.map and not "".join(source[node.map[0] - 1 : node.map[0]]).strip("> \t"):
            lines.append("")
        lines.append(_block(node, source))
    return "\n".join(lines)


def _block(node: SyntaxTreeNode, source: Sequence[str]) -> str:
    match node.type:
        case "inline":
            return _BOLD_BESIDE_WIDE.sub(r"*\1*", _inline(node))
        case "heading":
            words = _blocks(node.children, source).replace("*", "")
            return f"*{words}*" if words else ""
        case "fence":
            return f"```\n{escape(node.content)}```"
        case "hr":
            return "———"
        case "blockquote":
            return indent(_blocks(node.children, source), "> ")
        case "list_item":
            bullet = f"{node.info}{node.markup}" if node.info else "•"
            return f"{bullet} {indent(_blocks(node.children, source), '  ').lstrip()}".rstrip()
        case "tr":
            return " | ".join(_block(cell, source) for cell in node.children)
    return _blocks(node.children, source)


def _inline(node: SyntaxTreeNode) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "inline":
            return inner
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline":
            return f"`{escape(node.content)}`"
        case "link" | "image":
            target = escape(str(node.attrs.get("href") or node.attrs.get("src") or ""))
            return f"{inner} ({target})" if inner and inner != target else target
        case "strong" | "em" | "s":
            if node.type == "em" and _is_inside_a_word(node):  # as in 20*30*5 cm
                return f"{node.markup}{inner}{node.markup}"
            mark = _MARKS[node.type]  # Slack's marks end with the line
            return "\n".join(f"{mark}{line}{mark}" for line in inner.split("\n"))
    return escape(node.content)


def _is_inside_a_word(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    last = before.content[-1:] if before and before.type == "text" else ""
    return last.isascii() and last.isalnum()
