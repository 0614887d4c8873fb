"""Shopify's search syntax, with its traps: matching is by words, and an unknown field filters nothing."""

import re

_TERM = re.compile(r'\s*(?:(\w+):)?(?:"((?:[^"\\]|\\.)*)"|((?:[^\s"\\:()]|\\.)+))(?=\s|$)')


def search(records, query):
    """Each record has `index`, its texts by field. OR binds more tightly than AND, as in Shopify."""
    groups, joins, at = [], False, 0
    while query and query[at:].strip():
        term = _TERM.match(query, at)
        assert term, f"search text that is not escaped: {query!r}"
        at = term.end()
        if term[0].strip() in ("OR", "AND"):
            joins = term[0].strip() == "OR"
            continue
        text = re.sub(r"\\(.)", r"\1", term[3] or term[2])
        wanted = (term[1], text, bool(term[3]) and text.endswith("*"))
        groups.append([*groups.pop(), wanted] if joins else [wanted])
        joins = False
    return [one for one in records if all(any(_has(one.index, *term) for term in group) for group in groups)]


def _has(index, field, text, is_prefix):
    if field and field not in index:
        return True
    wanted = " ".join(_words(text))
    texts = [index[field]] if field else index.values()
    return bool(wanted) and any(
        f" {wanted}{'' if is_prefix else ' '}" in f" {' '.join(_words(each or ''))} " for each in texts
    )


def _words(text):
    return re.findall(r"\w+", text.lower())
