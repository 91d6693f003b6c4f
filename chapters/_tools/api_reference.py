"""The ``public-api`` directive: document every public name of a module."""

import inspect
import sys
from collections.abc import Set
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from docutils.nodes import Node
from numpydoc.docscrape_sphinx import SphinxDocString
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective


def public_names(module: ModuleType) -> list[str]:
    """Take ``__all__``, or else what the module itself defines."""
    if hasattr(module, "__all__"):
        return list(module.__all__)
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and getattr(value, "__module__", None) == module.__name__
    ]


def own_members(kind: type) -> list[str]:
    """List the documented methods and properties that are ours, not scikit-learn's."""
    return [
        name
        for name, member in inspect.getmembers(kind)
        if (name == "__call__" or not name.startswith("_"))
        and getattr(getattr(member, "fget", member), "__module__", "").startswith("lbp")
        and inspect.getdoc(member)
    ]


def commented_fields(kind: type) -> dict[str, list[str]]:
    """Find the fields of a named tuple that have a ``#:`` comment, and its lines."""
    if not hasattr(kind, "_fields"):
        return {}
    comments = ModuleAnalyzer.for_module(kind.__module__).find_attr_docs()
    return {
        field: lines
        for (owner, field), lines in comments.items()
        if owner == kind.__qualname__
    }


def shown(constant: object) -> str:
    return repr(sorted(constant) if isinstance(constant, Set) else constant)


def entry(name: str, value: object) -> str:
    if inspect.isclass(value):
        text = f".. autoclass:: {name}\n"
        for field, lines in commented_fields(value).items():
            text += f"\n   .. py:attribute:: {field}\n\n"
            text += "".join(f"      {line}\n" for line in lines)
        for member in own_members(value):
            kind = "method" if callable(getattr(value, member)) else "property"
            text += f"\n   .. auto{kind}:: {member}\n"
        return text
    if callable(value):
        return f".. autofunction:: {name}\n"
    return f".. py:data:: {name}\n   :value: {shown(value)}\n"


def load(path: str) -> Any:
    """Import what is loaded lazily. A failure is a warning, and so fails the build."""
    try:
        return resolve_name(path)
    except ImportError as error:
        logging.getLogger(__name__).warning(f"{path} cannot be documented: {error}")
        return None


def module_text(path: str) -> str:
    module = load(path)
    if module is None:
        return ""
    # A kernel is an attribute that stands for one of its builds; autodoc imports it.
    sys.modules.setdefault(path, module)
    values = {name: load(f"{path}:{name}") for name in public_names(module)}
    # A lazy package lists its modules too, and they have sections of their own.
    values = {name: one for name, one in values.items() if not inspect.ismodule(one)}
    listed = [name for name, value in values.items() if callable(value)]
    blocks = [f".. automodule:: {path}\n"]
    if len(listed) > 3:
        blocks += [".. autosummary::\n   :nosignatures:\n"]
        blocks += ["".join(f"   {name}\n" for name in listed)]
    blocks += [
        entry(name, value) for name, value in values.items() if value is not None
    ]
    for kernel in getattr(module, "_KERNELS", ()):
        blocks += [f".. rubric:: {path}.{kernel}\n", module_text(f"{path}.{kernel}")]
    return "\n".join(blocks)


class PublicApi(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[Node]:
        return self.parse_text_to_nodes(module_text(*self.arguments))


def flatten_sections(
    app: Sphinx, what: str, name: str, value: object, options: object, lines: list[str]
) -> None:
    """numpydoc leaves a module's "Examples" as a section, and two would share an ID."""
    if what == "module":
        lines[:] = [*str(SphinxDocString("\n".join(lines))).splitlines(), ""]


def setup(app: Sphinx) -> None:
    app.setup_extension("api_chapters")
    app.add_directive("public-api", PublicApi)
    app.connect("autodoc-process-docstring", flatten_sections)
    # Docstrings change without the page's source changing.
    app.connect("env-get-outdated", lambda *_: ["reference/api"])
