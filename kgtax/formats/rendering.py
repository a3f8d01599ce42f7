"""Filling in the Jinja2 templates that ship with kgtax."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from kgtax.errors import InputError
from kgtax.formats.reading import StrPath

REPORT_FORMATS = {"txt": "text", "json": "json", "html": "html", "htm": "html"}

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def shipped_folder(name: str) -> Path:
    """The folder `shapes` or `templates`, in a checkout or an install."""
    return Path(str(files(f"kgtax_{name}")))


class Templates:
    """The shipped templates. A file of the same name in `replacements` takes the place of one."""

    def __init__(self, replacements: StrPath | None = None) -> None:
        if replacements is not None and not Path(replacements).is_dir():
            raise InputError("there is no such folder of templates", replacements)
        folders = [folder for folder in (replacements, shipped_folder("templates")) if folder is not None]
        self._environment = SandboxedEnvironment(
            loader=jinja2.FileSystemLoader(folders),
            autoescape=jinja2.select_autoescape(["html.j2"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters["counted"] = counted
        self._environment.filters["figure"] = lambda value: "-" if value is None else f"{value:.3f}"
        self._environment.filters["zip"] = lambda *columns: list(zip(*columns, strict=True))
        self._environment.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)

    def render(self, template: str, /, **values: object) -> str:
        try:
            return self._environment.get_template(template).render(values)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(str(error.message), error.filename, error.lineno) from None
        except (jinja2.TemplateError, UnicodeDecodeError) as error:
            raise InputError(f"the template cannot be filled in: {error}", template) from None


def render_report(name: str, kind: str, values: Mapping[str, object]) -> bytes:
    """The values as JSON, or through the template name.text.j2 or name.html.j2."""
    if kind == "json":
        return json.dumps(values, indent=1, ensure_ascii=False, allow_nan=False).encode() + b"\n"
    return printable(Templates().render(f"{name}.{kind}.j2", **values)).strip().encode() + b"\n"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """The text without the control characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)
