"""An HTTP client that goes through the proxy which the environment names for an address."""

import logging
from urllib.request import getproxies, proxy_bypass

import httpx

log = logging.getLogger(__name__)

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class UnusableProxy(Exception):
    pass


def client_for(url: str) -> httpx.AsyncClient:
    """Left to itself, httpx fails on any proxy variable that it does not understand, even one that it would not use."""
    address, proxies = httpx.URL(url), getproxies()
    is_direct = address.host in LOOPBACK or proxy_bypass(address.netloc.decode())
    proxy = None if is_direct else proxies.get(address.scheme) or proxies.get("all")
    if proxy:
        # GNOME and several proxy tools export `socks://`, by which they mean SOCKS 5.
        proxy = proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"
    try:
        return httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(proxy=proxy))
    except (ValueError, httpx.InvalidURL):
        # The proxy's address may hold a password, so it is not logged.
        log.warning("cannot use the proxy that the environment names: it must be an http, https or socks5 address")
        raise UnusableProxy from None
