"""Elastic Cloud IDs, which stand for a deployment's HTTPS address."""

import re
from base64 import b64decode

_CLOUD_ID = re.compile(r"[^:/\\]*:(?P<encoded>[A-Za-z0-9+]{16,})=*(?P<prefix>/.*)?")
_DECODED = re.compile(
    rb"(?P<domain>[\w.-]+)(?::(?P<port>\d+))?\$(?P<host>[\w-]+)(?P<own>:\d+)?(?:\$.*)?"
)


def address_of_cloud_id(text: str) -> str | None:
    """For `NAME:BASE64[/prefix]`, the store's usual address. None if the text is no Cloud ID."""
    if not (found := _CLOUD_ID.fullmatch(text)) or len(found["encoded"]) % 4 == 1:
        return None
    if not (decoded := _DECODED.fullmatch(b64decode(found["encoded"] + "=="))):
        return None
    part = {name: value.decode() for name, value in decoded.groupdict(b"").items()}
    port = part["own"] or f":{part['port'] or 443}"
    return f"https://{part['host']}.{part['domain']}{port}{found['prefix'] or ''}"
