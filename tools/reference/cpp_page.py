"""Prints the C++ reference: the public headers' declarations and comments, without what is private."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from clang.cindex import AccessSpecifier, Config, Cursor, CursorKind, Diagnostic, Index
from markdown_text import as_markdown

FOLDERS = [Path("runtime/include"), Path("host/include")]
CLASSES = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.CLASS_TEMPLATE)
INTRODUCTION = """# C++ reference

Look up any public class or function. [The library](../guides/library.md) shows how they fit together.

```cpp
const pk::Device best = pk::Runtime().device("auto");  // after: namespace pk = polykern;
```

All are in the namespace `polykern`, and the CMake target `polykern::polykern`.
`tools/scripts/reference` makes this page from the headers, so edit those.
"""


@dataclass
class Entry:
    """A comment, and the declarations that follow it with no blank line."""

    prose: str
    names: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)


def start_of(cursor: Cursor) -> int:
    # libclang gives no start for a function with an `auto` parameter, so that takes its line's.
    return int(cursor.extent.start.offset or cursor.location.offset - cursor.location.column + 1)


def end_of(cursor: Cursor) -> int:
    return int(cursor.extent.end.offset)


def end_of_line(source: bytes, offset: int) -> int:
    return source.index(b"\n", offset)


def hidden_parts(cursor: Cursor, source: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The ranges that a user need not see, in order, each with what takes its place."""
    children = list(cursor.get_children())
    if cursor.kind in CLASSES:
        for child in children:
            if (
                child.kind == CursorKind.CXX_ACCESS_SPEC_DECL
                and child.access_specifier != AccessSpecifier.PUBLIC
            ):
                yield len(source[: start_of(child)].rstrip()), end_of(cursor) - 1, b"\n"
                return
            yield from hidden_parts(child, source)
    elif children and children[-1].kind == CursorKind.COMPOUND_STMT and not cursor.is_default_method():
        head = source[start_of(cursor) : start_of(children[-1])]
        signature = re.split(rb"(?<=\))\s+: ", head)[0].rstrip()
        yield start_of(cursor) + len(signature), end_of(children[-1]), b";"


def declaration_of(cursor: Cursor, source: bytes) -> str:
    if cursor.spelling.encode() + b"(" not in source and cursor.kind == CursorKind.FUNCTION_DECL:
        parameters = ", ".join(f"{each.type.spelling} {each.spelling}" for each in cursor.get_arguments())
        return f"{cursor.result_type.spelling} {cursor.spelling}({parameters});"  # made by a macro
    text, offset = b"", start_of(cursor)
    for first, last, replacement in hidden_parts(cursor, source):
        text += source[offset:first] + replacement
        offset = last
    text += source[offset : end_of_line(source, end_of(cursor))]
    return re.sub(r"\b(POLYKERN_API|inline) ", "", text.decode())


def is_public(cursor: Cursor) -> bool:
    if cursor.kind in CLASSES and not cursor.is_definition():
        return False
    return bool(cursor.kind != CursorKind.NAMESPACE and cursor.semantic_parent.kind == CursorKind.NAMESPACE)


def prose_of(gap: str) -> str:
    """The comments between two declarations, as Markdown."""
    blocks = re.findall(r"(?:^//(?! clang-format).*\n)+", gap, re.MULTILINE)
    text = "\n".join(re.sub(r"^//+ ?", "", block, flags=re.MULTILINE) for block in blocks)
    return as_markdown(text)


def entries_of(header: Path, namespaces: list[Cursor]) -> Iterator[Entry]:
    source = header.read_bytes()
    entry, offset = None, 0
    for namespace in namespaces:
        if namespace.location.file.name != str(header):
            continue
        if introduction := prose_of(source[offset : start_of(namespace)].decode()):
            yield Entry(introduction)
        offset = start_of(namespace)
        for cursor in namespace.get_children():
            gap = source[offset : start_of(cursor)].decode()
            offset = end_of_line(source, end_of(cursor))
            if not is_public(cursor):
                continue
            if entry is None or prose_of(gap) or "\n\n" in gap or cursor.kind in CLASSES:
                if entry:
                    yield entry
                entry = Entry(prose_of(gap))
            if cursor.spelling not in entry.names:
                entry.names.append(cursor.spelling)
            entry.code.append(declaration_of(cursor, source))
    if entry:
        yield entry


def parsed_namespaces(headers: list[Path]) -> list[Cursor]:
    Config.set_library_file("libclang-19.so.19")
    resources = subprocess.check_output(["clang-19", "-print-resource-dir"], text=True).strip()
    unit = Index.create().parse(
        "all.cpp",
        ["-std=c++20", f"-resource-dir={resources}", *(f"-I{folder}" for folder in FOLDERS)],
        [("all.cpp", "".join(f"#include <polykern/{header.name}>\n" for header in headers))],
    )
    if errors := [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
        raise SystemExit("\n".join(errors))
    return [cursor for cursor in unit.cursor.get_children() if cursor.spelling == "polykern"]


def formatted(blocks: list[str]) -> list[str]:
    """In one run of clang-format, since there are hundreds."""
    mark = "\n\n// next\n\n"
    command = ["clang-format-19", "--assume-filename=all.cpp"]
    return subprocess.check_output(command, input=mark.join(blocks), text=True).split(mark)


def main() -> None:
    headers = [header for folder in FOLDERS for header in sorted(folder.glob("polykern/*.hpp"))]
    namespaces = parsed_namespaces(headers)
    sections = {header.name: list(entries_of(header, namespaces)) for header in headers}
    sections = {name: entries for name, entries in sections.items() if entries}

    print(INTRODUCTION, "| Header | Declares |", "|---|---|", sep="\n")
    for name, entries in sections.items():
        names = dict.fromkeys(each for entry in entries for each in entry.names if "operator" not in each)
        print(f"| [{name}](#{name.replace('.', '')}) | {', '.join(f'`{each}`' for each in names)} |")
    for name, entries in sections.items():
        print(f"\n## {name}")
        blocks = iter(formatted(["\n".join(entry.code) for entry in entries if entry.code]))
        for entry in entries:
            if entry.names:
                more = " and others" if len(entry.names) > 6 else ""
                print(f"\n### {', '.join(f'`{each}`' for each in entry.names[:6])}{more}")
            if entry.prose:
                print(f"\n{entry.prose.strip()}")
            if entry.code:
                print(f"\n```c++\n{next(blocks).strip()}\n```")


if __name__ == "__main__":
    main()
