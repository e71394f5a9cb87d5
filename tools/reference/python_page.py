"""Prints the Python reference from the package's signatures and docstrings. Each name must have one."""

import functools
import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from markdown_text import as_markdown

import polykern

# In the order in which a newcomer meets them.
MODULES = """devices array creation exchange dtypes elementwise reductions manipulation searching products
    fuse kernels workloads services results errors""".split()
INTRODUCTION = """# Python reference

Look up any name in the package. [Python](../guides/python.md) shows how they fit together.

```python
import polykern as pk

help(pk.asarray)
```

`help` gives the same text. `tools/scripts/reference` makes this page from the docstrings, so edit those.
"""


def prose_of(thing: object) -> str:
    return as_markdown(inspect.getdoc(thing) or "")


class Verbatim(str):
    """An annotation that prints as it was written, without quotes."""

    __repr__ = str.__str__


def without_self(signature: str) -> str:
    return re.sub(r"\(self(, /)?(, )?", "(", signature)


def signature_of(name: str, function: Any) -> str:
    def as_written(annotation: Any) -> Any:
        return Verbatim(annotation) if isinstance(annotation, str) else annotation

    signature = inspect.signature(function)
    parameters = [
        each.replace(annotation=as_written(each.annotation)) for each in signature.parameters.values()
    ]
    text = str(
        signature.replace(parameters=parameters, return_annotation=as_written(signature.return_annotation))
    )
    return name + without_self(text)


def class_line(name: str, kind: Any) -> str:
    if issubclass(kind, Exception):
        return f"class {name}({', '.join(base.__name__ for base in kind.__bases__)})"
    # Users do not make the classes that wrap an object of the extension.
    if inspect.isfunction(kind.__init__) and "_core." not in (call := signature_of(name, kind.__init__)):
        return "class " + call.removesuffix(" -> None")
    return f"class {name}"


def members_of(kind: type) -> Iterator[tuple[str, str]]:
    """The declaration and the text of each public field, property and method."""
    if issubclass(kind, tuple):
        for name, hint in inspect.get_annotations(kind).items():
            yield f"{name}: {hint.__forward_arg__}", ""
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("polykern")]
    for name, member in {name: member for base in ours for name, member in vars(base).items()}.items():
        if name.startswith("_") and name != "__call__":
            continue
        if isinstance(member, property | functools.cached_property):
            yield name, prose_of(member)
        elif inspect.isfunction(member):
            yield signature_of(name, member), prose_of(member)
        elif callable(member):  # of the extension, whose docstrings start with the signature
            signature, _, text = (member.__doc__ or "").partition("\n")
            yield without_self(signature), text


def section_on(name: str, thing: Any) -> str:
    if not thing.__doc__:
        raise SystemExit(f"polykern.{name} has no docstring")
    is_class = inspect.isclass(thing)
    declaration = class_line(name, thing) if is_class else signature_of(name, thing)
    members = [f"- `{code}` {' '.join(text.split())}" for code, text in members_of(thing)] if is_class else []
    return "\n".join(
        [f"\n### `{name}`\n\n```py\n{declaration}\n```\n\n{prose_of(thing)}\n", *map(str.rstrip, members)]
    ).rstrip()


def has_section(thing: object) -> bool:
    return inspect.isfunction(thing) or (inspect.isclass(thing) and thing.__module__.startswith("polykern"))


def main() -> None:
    modules: dict[str, ModuleType] = {name: getattr(polykern, f"_{name}") for name in MODULES}
    listed = {name for module in modules.values() for name in module.__all__}
    public = {name for name, thing in vars(polykern).items() if has_section(thing) and name[0] != "_"}
    if missing := sorted(public - listed):
        raise SystemExit(f"add to MODULES the module of {', '.join(missing)}")

    print(INTRODUCTION, "| Topic | Names |", "|---|---|", sep="\n")
    for topic, module in modules.items():
        print(f"| [{topic.capitalize()}](#{topic}) | {', '.join(f'`{name}`' for name in module.__all__)} |")
    for topic, module in modules.items():
        print(f"\n## {topic.capitalize()}\n\n{prose_of(module)}")
        for name in module.__all__:
            if has_section(thing := getattr(module, name)):
                print(section_on(name, thing))


if __name__ == "__main__":
    main()
