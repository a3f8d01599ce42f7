"""The Jinja2 templates and SHACL shapes that ship with kgtax."""

from importlib.resources import files
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from kgtax.errors import InputError
from kgtax.formats.reading import StrPath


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

    def render(self, template: str, /, **values: object) -> str:
        try:
            return self._environment.get_template(template).render(values)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(str(error.message), error.filename, error.lineno) from None
        except (jinja2.TemplateError, UnicodeDecodeError) as error:
            raise InputError(f"the template cannot be filled in: {error}", template) from None
