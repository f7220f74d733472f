"""Rendering a screen as HTML: in full for a page or a new socket, and incrementally after that."""

from collections.abc import Callable, Mapping
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from game.engines.core.screen import ItemList, Panel, Screen
from game.templatetags.filters import render_fragment, render_shared_item


def _format_swap(target: str, style: str, html: str) -> str:
    return f'<hx-partial hx-target="{target}" hx-swap="{style}">{html}</hx-partial>'


def format_live_region(html: str) -> str:
    """Return the frame that replaces a page's whole live region."""
    return _format_swap("#live", "innerMorph", html)


class ScreenRenderer:
    """Caches the HTML sent to an audience. A screen's template wraps each part in an element with its name as id."""

    def __init__(self) -> None:
        self.screen = Screen("", {})
        self.html: dict[str, list[str]] = {}

    def render_frame(self, screen: Screen) -> str:
        """Return the frame that turns the last screen into this one."""
        swaps = self.update(screen)
        return format_live_region(self.render_full()) if swaps is None else swaps

    def update(self, screen: Screen) -> str | None:
        """Render the parts that have changed. Return their swaps, or None if the whole screen must be sent."""
        last, self.screen = self.screen, screen
        same_layout = last.template == screen.template and last.parts.keys() == screen.parts.keys()
        needs_full_render = not same_layout or last.context != screen.context
        if needs_full_render:
            self.html = {}
        swaps = []
        for name, part in screen.parts.items():
            previous = None if needs_full_render else last.parts[name]
            if part != previous:
                swaps.append(
                    self._update_panel(name, part)
                    if isinstance(part, Panel)
                    else self._update_item_list(name, part, previous)
                )
        return None if needs_full_render else "".join(swaps)

    def render_full(self) -> SafeString:
        parts = {name: mark_safe("".join(html)) for name, html in self.html.items()}
        return self._render(self.screen.template, {**parts, "parts": parts})

    def _update_panel(self, name: str, panel: Panel) -> str:
        previous, html = self.html.get(name), self._render(panel.template, panel.context)
        self.html[name] = [html]
        return "" if previous == [html] else _format_swap(f"#{name}", "innerMorph", html)

    def _update_item_list(self, name: str, item_list: ItemList, last: Panel | ItemList | None) -> str:
        previous_items, previous_html = (last.items, self.html[name]) if isinstance(last, ItemList) else ([], [])
        html = self.html[name] = [
            previous_html[index]
            if index < len(previous_items) and previous_items[index] == item
            else self._render_item(item_list, item)
            for index, item in enumerate(item_list.items)
        ]
        if len(html) < len(previous_html):
            return _format_swap(f"#{name}", "innerMorph", "".join(html))
        changes = [
            _format_swap(f"#{name}>:nth-child({index})", "outerMorph", after)
            for index, (before, after) in enumerate(zip(previous_html, html, strict=False), 1)
            if before != after
        ]
        if added := html[len(previous_html) :]:
            changes.append(_format_swap(f"#{name}", "beforeend", "".join(added)))
        return "".join(changes)

    def _render_item(self, item_list: ItemList, item: Any) -> str:
        if item_list.shared:
            return render_shared_item(item, item_list.template)
        return self._render(item_list.template, {"item": item})

    def _render(self, template: str, context: Mapping[str, Any]) -> SafeString:
        return render_fragment(template, {**self.screen.context, **context})


class HtmlFeed:
    def __init__(self, build_screen: Callable[[Any], Screen]) -> None:
        self.build_screen, self.renderer = build_screen, ScreenRenderer()

    def update(self, subject: object) -> str:
        return self.renderer.render_frame(self.build_screen(subject))

    def get_snapshot(self) -> str:
        return format_live_region(self.renderer.render_full())


def render_screen(screen: Screen) -> SafeString:
    renderer = ScreenRenderer()
    renderer.update(screen)
    return renderer.render_full()
