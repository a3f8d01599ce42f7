"""Errors that a user can act on. The command line prints them without a traceback."""

from importlib import import_module
from typing import Any


class KgtaxError(Exception):
    """Base of every error that kgtax raises on purpose."""

    exit_status = 2


class InputError(KgtaxError):
    """A file, option or value is wrong."""

    def __init__(self, cause: str, source: object = None, line: int | None = None) -> None:
        self.cause, self.line = cause, line
        self.source = None if source is None else str(source)
        place = self.source if line is None else f"{self.source}, line {line}"
        super().__init__(f"{place}: {cause}" if self.source else cause)


class LimitError(InputError):
    """The input is past one of the stated limits."""


class NotFoundError(InputError):
    """The server has no such project, concept or document."""


class OverloadedError(KgtaxError):
    """The server cannot take more work now."""


class UnreachableError(KgtaxError):
    """A model or service could not be reached."""

    exit_status = 3


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"this needs {module}; in kgtax's checkout, run: pip install '.[{extra}]'") from None


def first_line(error: BaseException) -> str:
    """The part of a library's error that fits in one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__
