"""The `cidr` functions."""

import ipaddress
import re

from expander.hcl.functions.registry import BadArgument, function, whole
from expander.hcl.numbers import Number
from expander.hcl.values import NUMBER, STRING, List, Unknown, list_of, strings

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def _network(text: str) -> Network:
    if re.fullmatch(r"[0-9a-fA-F:.]{1,64}/[0-9]{1,8}", text):
        # Terraform reads an IPv4 part with leading zeros as decimal; Python refuses it.
        plain = text if ":" in text else re.sub(r"\b0+(?=[0-9])", "", text)
        try:
            return ipaddress.ip_network(plain, strict=False)
        except ValueError:
            pass
    raise BadArgument("the prefix is not in CIDR notation")


def _subnet(network: Network, offset: int, length: int) -> str:
    return f"{network.network_address + offset}/{length}"


def _extended(network: Network, bits: Number, least: int) -> tuple[int, int]:
    """The length of the longer prefix, and the addresses under it."""
    length = network.prefixlen + whole(bits, "the number of new bits")
    if bits < least or length > network.max_prefixlen:
        raise BadArgument(f"a prefix of {network.prefixlen} bits cannot be extended by {bits}")
    return length, 2 ** (network.max_prefixlen - length)


@function("cidrhost", STRING, NUMBER, returns=STRING)
def _cidrhost(prefix: str, host: Number) -> str:
    network = _network(prefix)
    if not isinstance(host, int) or not -network.num_addresses <= host < network.num_addresses:
        raise BadArgument(f"a prefix of {network.prefixlen} bits has no such host")
    return str(network[int(host)])


@function("cidrnetmask", STRING, returns=STRING)
def _cidrnetmask(prefix: str) -> str:
    if (network := _network(prefix)).version != 4:
        raise BadArgument("only IPv4 has netmasks")
    return str(network.netmask)


@function("cidrsubnet", STRING, NUMBER, NUMBER, returns=STRING)
def _cidrsubnet(prefix: str, bits: Number, number: Number) -> str | Unknown:
    network = _network(prefix)
    length, size = _extended(network, max(bits, 0), 0)
    if number < 0 or bits < 0:
        return Unknown("cidrsubnet() of a negative number is not modelled", type=STRING)
    if not isinstance(number, int) or not 0 <= number * size < network.num_addresses:
        raise BadArgument(f"{bits} new bits leave no room for this subnet number")
    return _subnet(network, number * size, length)


@function("cidrsubnets", STRING, rest=NUMBER, returns=list_of(STRING))
def _cidrsubnets(prefix: str, *extensions: Number) -> List:
    network, offset, found = _network(prefix), 0, []
    for bits in extensions:
        length, size = _extended(network, bits, 1)
        offset += -offset % size
        if bits > 32 or offset + size > network.num_addresses:
            raise BadArgument(f"there is no room left for a subnet of {length} bits")
        found.append(_subnet(network, offset, length))
        offset += size
    return strings(found)
