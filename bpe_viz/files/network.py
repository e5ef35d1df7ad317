"""What all downloads share: the certificates that they trust, and their error messages."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import ssl


def trusting_the_system() -> "ssl.SSLContext":
    """The system's store has the certificates that a company or a school has added."""
    import ssl

    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if os.path.isfile(bundle := os.environ.get("SSL_CERT_FILE", "")):
        context.load_verify_locations(bundle)
    return context


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield the error, and every error that led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        reason = getattr(error, "reason", None)
        error = (
            reason if isinstance(reason, BaseException) else error.__cause__ or error.__context__
        )


def _proxy_for(address: str) -> str | None:
    """Return the proxy's host, without the password that its setting may hold."""
    from urllib.parse import urlsplit
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(address), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.hostname or ""):
        return None
    return proxy.split("://", 1)[-1].rpartition("@")[2].rstrip("/")


def why_failed(error: BaseException, address: str, host: str, status: int = 0) -> str:
    """Return the end of a sentence that says why. `status` is the HTTP answer, if one came."""
    import ssl

    chain, proxy = list(causes(error)), _proxy_for(address)
    for cause in chain:
        if isinstance(cause, ssl.SSLCertVerificationError):
            detail = getattr(cause, "verify_message", None) or "it failed the check"
            return (
                f"the certificate of {host} is not trusted ({detail.rstrip('.')}). If your network "
                "inspects traffic, add its certificate to the system's store, or name it in "
                "SSL_CERT_FILE."
            )
    # A refused tunnel has its status only in the error's text.
    if status == 407 or (proxy and not status and any(": 407 " in f": {each}" for each in chain)):
        return "the proxy wants a user name and password. Put them in HTTPS_PROXY."
    if status:
        wait = " Try again later." if status == 429 or status >= 500 else ""
        return f"the server answered {status}.{wait}"
    if proxy:
        return f"the proxy {proxy} made no connection to {host}. Check HTTPS_PROXY."
    if any(isinstance(cause, ssl.SSLError) for cause in chain):
        return f"no secure connection to {host} could be agreed on."
    if any(isinstance(cause, TimeoutError) for cause in chain):
        return f"{host} did not answer in time. Are you offline?"
    return f"{host} could not be reached. Are you offline?"
