"""Markup, and tables in it. Whatever is not an Html is text, and `join` escapes it."""

from __future__ import annotations

from html import escape
from pathlib import Path
from typing import Iterable

from ..problems import printable

# Codabench shows the page unsandboxed, so it forbids itself scripts and outside resources.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Html(str):
    """Markup that `tag` has built."""


def join(*parts: str) -> Html:
    return Html("".join([part if isinstance(part, Html) else escape(printable(part)) for part in parts]))


def tag(name: str, *children: str, **attributes: object) -> Html:
    """An element. In attribute names, `class_` is `class` and `aria_label` is `aria-label`."""
    given = [(key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items() if value != ""]
    written = "".join([f' {key}="{join(str(value))}"' for key, value in given])
    ending = "\n" if name in ("section", "p", "li", "tr", "h1", "h2", "h3") else ""
    return Html(f"<{name}{written}>{join(*children)}</{name}>{ending}")


def section(title: str, *children: str) -> Html:
    """A titled part of a page, or nothing if it has no content."""
    return tag("section", tag("h2", title), *children) if any(children) else Html()


def bullets(entries: Iterable[str]) -> Html:
    items = [tag("li", entry) for entry in entries]
    return tag("ul", *items) if items else Html()


def aside(text: str) -> Html:
    return tag("p", text, class_="aside")


def page(title: str, *body: str, signature: str = "") -> str:
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    footer = tag("footer", "Signature: ", tag("code", signature)) if signature else ""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"{tag('title', title)}\n<style>\n{style}</style></head>\n{tag('body', *body, footer)}</html>\n"
    )
