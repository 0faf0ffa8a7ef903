"""Tells a bake's own HTML page from an edited one, without loading NumPy."""

from engine_runtime.files import digest_of

_MARK = b"Baked by Fieldwalk at quality"
_TABLE_END = b"</tbody></table></main>\n"


def is_whole_page(content: bytes) -> bool:
    return _MARK in content and b"</html>" in content


def is_unedited_page(content: bytes) -> bool:
    """As it was written, or cut off. Release 1 ended a page with no digest."""
    if not is_whole_page(content):
        return _MARK in content
    text, end, rest = content.replace(b"\r\n", b"\n").rpartition(_TABLE_END)
    return rest in (page_ending(text + end), b"</html>\n")


def page_ending(text: bytes) -> bytes:
    digest = digest_of(text.replace(b"\r\n", b"\n"))
    return f"<!-- SHA-256 of the above: {digest} -->\n</html>\n".encode()
