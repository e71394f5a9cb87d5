import re


def as_markdown(comment: str) -> str:
    """Escapes what Markdown would take for a tag or emphasis outside code, and links the manual's pages."""
    escaped = re.sub(
        r"(`[^`]*`|^    .*)|([<*])", lambda at: at[1] or "\\" + at[2], comment, flags=re.MULTILINE
    )
    return re.sub(r"docs/([\w/-]+\.md)", r"[\1](../\1)", escaped)
