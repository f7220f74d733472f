"""Filters that every template has."""

import re
from collections.abc import Hashable, Iterable, Mapping
from datetime import datetime
from functools import lru_cache

from django import template
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from game.common import formatting

register = template.Library()
register.filter(formatting.format_money)
register.filter(formatting.format_count)
register.filter(formatting.format_list)
register.filter(formatting.format_duration)


@register.filter
@lru_cache(maxsize=1024)
def tokens(letters: str) -> SafeString:
    """Render each letter as a token, to which the stylesheet gives a colour and a shape."""
    return format_html("<kbd translate=no>{}</kbd>", format_html_join("", "<b class={0}>{0}</b>", letters))


@register.filter
@lru_cache(maxsize=16)
def stamp(word: str) -> SafeString:
    return format_html('<em class="stamp {}" translate=no>{}</em>', word, word.upper())


@register.filter
def format_timestamp(timestamp: datetime) -> SafeString:
    """Render a UTC timestamp, which the page's script converts to the reader's time zone."""
    text = f"{timestamp.day} {timestamp:%b %Y, %H:%M} UTC"
    return format_html('<time datetime="{}" data-local>{}</time>', timestamp.isoformat(timespec="seconds"), text)


@register.filter
def render_each(items: Iterable[Hashable], name: str) -> SafeString:
    """Render each of `items` as `item` in the template `name`. The HTML is cached across pages."""
    return mark_safe("".join([render_shared_item(item, name) for item in items]))


@lru_cache(maxsize=8192)
def render_shared_item(item: Hashable, name: str) -> str:
    return render_fragment(name, {"item": item})


@register.simple_tag
@lru_cache(maxsize=256)
def include_shared(name: str, **values: Hashable) -> SafeString:
    """Include the template `name`, which may use only `values`. The HTML is cached by both."""
    return render_fragment(name, values)


def render_fragment(name: str, values: Mapping[str, object]) -> SafeString:
    """Render the template `name` without a request, and without the cost of localizing its numbers."""
    context = template.Context(dict(values), use_l10n=False, use_tz=False)
    return template.Engine.get_default().get_template(name).render(context)


@register.filter
def format_price(amount: float) -> str:
    """Format `amount` as money, omitting zero cents."""
    return formatting.format_money(amount).removesuffix(".00")


@register.filter
def get_part(parts: dict[str, SafeString], name: str) -> SafeString:
    return parts[name]


@register.filter
def format_inline_code(text: str) -> SafeString:
    """Escape `text`, and render its backquoted spans as `<code>`."""
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))
