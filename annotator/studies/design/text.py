from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe


@lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    """Markup in the text stays text. Links open apart from the task, and pictures are not loaded."""
    from markdown_it import MarkdownIt  # only annotators' pages pay for the import

    parser = MarkdownIt("js-default").disable("image")
    return mark_safe(parser.render(text).replace("<a href=", '<a target="_blank" rel="noreferrer" href='))
