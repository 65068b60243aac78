"""A page's forms, read and sent as a browser does it."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    """One way to send a form: by one of its buttons."""

    client: object
    action: str
    button: str
    values: dict[str, list[str]]
    blanks: dict[str, dict]  # the attributes of each required field that is empty

    def send(self, follow=False, **typed):
        return self.client.post(
            self.action, self.values | typed, follow=follow, HTTP_ORIGIN="http://testserver"
        )


@dataclass
class _Parts:
    attributes: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)
    blanks: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.form, self.text, self.opened, self.options = {}, None, "", {}, []

    def handle_starttag(self, tag, attributes):
        attributes = {name: value or "" for name, value in attributes}
        if tag == "form":
            self.form = self.forms.setdefault(attributes.get("id") or len(self.forms), _Parts())
            self.form.attributes = attributes
        elif tag == "input":
            is_box = attributes.get("type") in ("checkbox", "radio")
            is_sent = "checked" in attributes if is_box else attributes.get("type") != "file"
            self._add(attributes, [attributes.get("value", "on" * is_box)] * is_sent)
        elif tag == "option":
            self.options.append(attributes)
        elif tag in ("textarea", "select", "button"):
            self.opened, self.text, self.options = attributes, "", []

    def handle_data(self, text):
        self.text += text

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None
        elif tag == "textarea":
            self._add(self.opened, [self.text.removeprefix("\n").replace("\r\n", "\n").replace("\n", "\r\n")])
        elif tag == "select":
            chosen = [option for option in self.options if "selected" in option] or self.options[:1]
            self._add(self.opened, [option.get("value", "") for option in chosen])
        elif tag == "button" and self.opened.get("type") != "button" and (form := self._owner(self.opened)):
            form.buttons.append((" ".join(self.text.split()), self.opened))

    def _owner(self, attributes):
        if "disabled" in attributes:
            return None
        return self.forms.setdefault(attributes["form"], _Parts()) if "form" in attributes else self.form

    def _add(self, attributes, values):
        if "name" in attributes and (form := self._owner(attributes)):
            form.values.setdefault(attributes["name"], []).extend(values)
            if "required" in attributes and not any(values):
                form.blanks[attributes["name"]] = attributes


def forms_in(client, url, html):
    """Each way to POST from the page."""
    reader = _Reader()
    reader.feed(html)
    return [
        Form(
            client,
            urljoin(url, button.get("formaction", parts.attributes.get("action", ""))),
            text,
            parts.values | ({button["name"]: [button.get("value", "")]} if "name" in button else {}),
            parts.blanks,
        )
        for parts in reader.forms.values()
        for text, button in parts.buttons
        if button.get("formmethod", parts.attributes.get("method")) == "post"
    ]


def form_in(client, response, button):
    """The first form in a response that has a button beginning with this text."""
    forms = forms_in(client, response.wsgi_request.get_full_path(), response.text)
    found = [form for form in forms if form.button.startswith(button)]
    assert found, f"No “{button}” among {[form.button for form in forms]}"
    return found[0]


def form_on(client, url, button):
    return form_in(client, client.get(url, follow=True), button)
