"""Filters and tags that every template has."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from annotator.web.help import SECTION_BY_ROUTE
from annotator.web.links import new_token
from annotator.web.manual import manual_url
from annotator.web.once import PAGE_ID
from annotator.web.shown import EDITING, SHOWN, editing_value, shown_value

register = template.Library()
UNKNOWN = "–"


@register.filter
def clock(time_ms: int | None) -> str:
    """83000 -> 1:23"""
    if time_ms is None:
        return UNKNOWN
    minutes, seconds = divmod(int(time_ms) // 1000, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@register.filter
def figure(value: object) -> str:
    """0.8312 -> 0.831, and a dash for a missing figure."""
    return f"{value:.3f}" if isinstance(value, int | float) else UNKNOWN


@register.filter
def percent(share: object) -> str:
    return f"{share:.0%}" if isinstance(share, int | float) else UNKNOWN


register.simple_tag(manual_url)


@register.simple_tag(takes_context=True)
def help_url(context: dict[str, Any]) -> str:
    """The section of the manual that explains this page, or else its contents."""
    route = context["request"].resolver_match
    section = SECTION_BY_ROUTE.get(route.view_name) if route else None
    return manual_url(section) if section else reverse("manual")


@register.simple_tag(takes_context=True)
def shown(context: dict[str, Any], *values: object) -> str:
    """Put the values that a confirmation is about into its form.

    The view passes the same to `require_shown`.
    """
    return _hidden(SHOWN, shown_value(context["request"], *values))


@register.simple_tag(takes_context=True)
def editing(context: dict[str, Any], stored: dict[str, object]) -> str:
    """Put the stored values into a form that edits them. The view then calls `changes_made`."""
    return _hidden(EDITING, editing_value(context["request"], stored))


@register.simple_tag
def page_id() -> str:
    """Makes a form that has no CSRF token safe to send twice."""
    return _hidden(PAGE_ID, new_token())


def _hidden(name: str, value: str) -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', name, value)
