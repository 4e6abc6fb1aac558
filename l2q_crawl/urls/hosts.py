"""Host names and addresses, in the one spelling in which they are compared."""

import re
import socket
from collections.abc import Container
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

Address = IPv4Address | IPv6Address

_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def parse_host(text: str) -> str | Address:
    """An address however it is written, or a name in ASCII. Raises `ValueError` for neither."""
    if ":" in text:
        address = IPv6Address(text.removeprefix("[").removesuffix("]").partition("%")[0])
        return address.ipv4_mapped or address
    name = text.encode("idna").decode().lower().removesuffix(".")
    if not _NAME.fullmatch(name):
        raise ValueError(f"not a host: {text}")
    with suppress(OSError):
        return IPv4Address(socket.inet_aton(name))  # also 2130706433, 0x7f.1 and 0177.0.0.1
    if name.rpartition(".")[2].isdecimal():
        raise ValueError(f"not an address: {text}")
    return name


def parse_site(entry: str) -> str | Address:
    """An entry in a list of sites. A domain includes its subdomains, with or without `*.`."""
    try:
        return parse_host(entry.strip().removeprefix("*").removeprefix("."))
    except ValueError:
        raise ValueError(
            f"{entry!r} is not a domain such as example.org, without scheme, port or path"
        ) from None


def is_within(host: str | Address, sites: Container[str | Address]) -> bool:
    """Whether the host is one of the sites, or a subdomain of one."""
    if not isinstance(host, str):
        return host in sites
    labels = host.split(".")
    return any(".".join(labels[start:]) in sites for start in range(len(labels)))


def resolve(name: str) -> list[Address]:
    """The name's addresses, or none if it cannot be looked up."""
    try:
        records = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    hosts = (parse_host(str(record[4][0])) for record in records)
    return [host for host in hosts if not isinstance(host, str)]
