"""Fills a template. Everything from the input is escaped, and the page may load nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from differ.encoding import encode_json
from differ.report.outline.model import Basename, Code, Component, Fold, Node, Quiet
from differ.wording import printable

_EXPLORER = [
    "dom.js",
    "views.js",
    "layout.js",
    "picture.js",
    "lists.js",
    "search.js",
    "explorer.js",
]


def fill(template: str, *, data: object = None, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("differ.report.html", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: (
            printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
        ),
    )
    for kind in (Basename, Node, Component, Code, Quiet, Fold):
        environment.tests[kind.__name__.lower()] = lambda part, kind=kind: isinstance(part, kind)
    scripts = ["page.js", *(_EXPLORER if data else [])]
    script = "\n".join(map(_asset, scripts))
    return environment.get_template(template).render(
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=data and Markup(encode_json(data).decode().replace("<", "\\u003c")),
        **values,
    )


def _asset(name: str) -> str:
    return files("differ.report.html").joinpath("assets", name).read_text("utf-8")
