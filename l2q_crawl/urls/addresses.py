"""The address rule: pages come from public addresses, and from the private ones that are listed."""

from collections.abc import Callable, Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

from l2q_crawl.urls.hosts import Address, is_within, parse_site

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# `is_global` passes these: the IETF's assignments (in older Pythons), and Azure's host agent.
_NOT_PUBLIC = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_PRIVATE_DOMAINS = {"localhost", "local", "localdomain", "internal", "lan", "corp", "home", "arpa"}


def is_public(address: Address) -> bool:
    """Whether this is the address of one machine on the internet."""
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if carried := address.ipv4_mapped or address.sixtofour:
            return is_public(carried)
        return address in _GLOBAL_UNICAST and address.is_global
    special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not special


class AddressRule:
    """Takes the entries of `L2Q_PRIVATE_HOSTS`. Raises `ValueError` for a malformed one."""

    def __init__(self, private_hosts: Iterable[str] = ()) -> None:
        self._hosts: set[str | Address] = set()
        self._ranges: list[IPv4Network | IPv6Network] = []
        for entry in private_hosts:
            try:
                if "/" in entry:
                    self._ranges.append(ip_network(entry.strip(), strict=False))
                else:
                    self._hosts.add(parse_site(entry))
            except ValueError:
                raise ValueError(
                    f"{entry!r} is not a host, an address or a range such as 10.0.0.0/8, "
                    "without scheme, port or path"
                ) from None

    def permits(self, host: str | Address, address: Address) -> bool:
        """Whether a page of this host may be fetched from this address."""
        return (
            is_within(host, self._hosts)
            or address in self._hosts
            or any(address in network for network in self._ranges)
            or is_public(address)
        )

    def permits_unresolved(self, name: str) -> bool:
        """The same for a name that only a proxy can resolve, judged by its looks."""
        looks_private = "." not in name or is_within(name, _PRIVATE_DOMAINS)
        return not looks_private or is_within(name, self._hosts)

    def is_outside(self, host: str | Address, resolve: Callable[[str], list[Address]]) -> bool:
        """Whether the host is on the internet, and neither it nor an address of it is listed."""
        if is_within(host, self._hosts):
            return False
        if isinstance(host, str):
            addresses = resolve(host) if self.permits_unresolved(host) else []
            return bool(addresses) and all(self.is_outside(each, resolve) for each in addresses)
        return is_public(host) and not any(host in network for network in self._ranges)
