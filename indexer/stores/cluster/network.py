"""How a cluster is reached over HTTPS: whom to trust, and through which proxy."""

import ssl
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3

from indexer.errors import InputError


def trusting(authority_file: str | None) -> ssl.SSLContext:
    """Verifies a server's chain and name, against one authority or else the public ones."""
    try:
        context = ssl.create_default_context(cafile=authority_file or certifi.where())
    except ssl.SSLError:
        raise InputError(
            f"SAMESENSE_CA_CERT names {authority_file}, which holds no certificate in PEM form. "
            "Give the authority's certificate, such as Elasticsearch's http_ca.crt."
        ) from None
    if authority_file:
        # From 3.13, Python refuses an authority that has no keyUsage extension. Those that
        # Elasticsearch made before April 2025 have none, and the user has named this one.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def uses_proxy(host: str) -> bool:
    """Whether HTTPS_PROXY is set, and NO_PROXY does not exempt this `host:port`."""
    return "https" in getproxies() and not proxy_bypass(host)


def tunnel_to(host: str, context: ssl.SSLContext, timeout: float) -> urllib3.HTTPConnectionPool:
    """Connections through HTTPS_PROXY, which neither official client's default transport uses."""
    address = getproxies()["https"]
    try:
        proxy = urllib3.util.parse_url(address if "://" in address else f"http://{address}")
        headers = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth or "") or None)
        manager = urllib3.ProxyManager(
            proxy._replace(auth=None).url,
            proxy_headers=headers,
            ssl_context=context,
            timeout=timeout,
            maxsize=10,
        )
    except ValueError:  # its message would quote the proxy's password
        raise InputError(
            "HTTPS_PROXY is not an http or https address. Correct it, or list the cluster's "
            "host in NO_PROXY."
        ) from None
    return manager.connection_from_url(f"https://{host}")
