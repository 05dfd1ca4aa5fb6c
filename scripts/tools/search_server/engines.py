"""What differs between the two servers: their packages, their settings and their security."""

import hashlib
import os
import secrets
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import trustme

from tools.search_server import packages

ADMINISTRATOR = "administrator"


@dataclass(frozen=True)
class Installation:
    folder: Path
    java_home: Path


class Elasticsearch:
    """With passwords, and with TLS under a private authority, both made anew for each cluster."""

    name = "elasticsearch"
    variable_prefix = "ES"
    store_scheme = "https"
    first_voters_setting = "cluster.initial_master_nodes"

    def __init__(self) -> None:
        self._authority = trustme.CA()
        self._password = secrets.token_urlsafe()

    def install(self) -> Installation:
        major = os.environ.get("SAMESENSE_TEST_ELASTICSEARCH") or max(packages.ELASTICSEARCH)
        return Installation(packages.elasticsearch(major), packages.java_home())

    def secure(self, config: Path) -> dict[str, object]:
        """Write a node's certificate and users, and return the settings that use them."""
        certificate = self._authority.issue_cert("127.0.0.1")
        certificate.private_key_pem.write_to_path(config / "node.key")
        certificate.cert_chain_pems[0].write_to_path(config / "node.pem")
        self._authority.cert_pem.write_to_path(config / "authority.pem")
        (config / "users").write_text(f"{ADMINISTRATOR}:{_password_hash(self._password)}\n")
        (config / "users_roles").write_text(f"superuser:{ADMINISTRATOR}\n")
        tls = {
            "enabled": True,
            "key": "node.key",
            "certificate": "node.pem",
            "certificate_authorities": "authority.pem",
        }
        return {"xpack.security": {"enabled": True, "http.ssl": tls, "transport.ssl": tls}}

    def credentials(self, folder: Path) -> dict[str, str]:
        """The environment in which samesense acts as the administrator."""
        self._authority.cert_pem.write_to_path(folder / "authority.pem")
        return {
            "SAMESENSE_USER": ADMINISTRATOR,
            "SAMESENSE_PASSWORD": self._password,
            "SAMESENSE_CA_CERT": str(folder / "authority.pem"),
        }


class OpenSearch:
    """conda-forge's build has no plugins, and so no security and no vector type."""

    name = "opensearch"
    variable_prefix = "OPENSEARCH"
    store_scheme = "opensearch+http"
    first_voters_setting = "cluster.initial_cluster_manager_nodes"

    def install(self) -> Installation:
        prefix = packages.from_conda_forge("opensearch 3.5.*")
        return Installation(prefix / "libexec" / "opensearch", prefix / "lib" / "jvm")

    def secure(self, config: Path) -> dict[str, object]:
        return {}

    def credentials(self, folder: Path) -> dict[str, str]:
        return {}


Engine = Elasticsearch | OpenSearch


def _password_hash(password: str) -> str:
    """As `elasticsearch-users` would write it, without the seconds that a JVM takes to start."""
    salt, rounds = secrets.token_bytes(32), 10_000
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, rounds, 32)
    return f"{{PBKDF2}}{rounds}${b64encode(salt).decode()}${b64encode(digest).decode()}"
