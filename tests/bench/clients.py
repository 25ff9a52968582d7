import socket

import httpx
import trio_websocket


def subscriber(service):
    headers = [(name.encode(), value.encode()) for name, value in service.headers.items()]
    return trio_websocket.open_websocket_url(service.ws_url, extra_headers=headers, max_message_size=2**30)


def deaf_subscriber(service):
    """A websocket that is opened and then never read, with a buffer that soon fills."""
    url, connection = httpx.URL(service.url), socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect((url.host, url.port))
    upgrade = {"Host": url.netloc.decode(), "Connection": "Upgrade", "Upgrade": "websocket"}
    upgrade |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}
    lines = [f"GET {url.path}ws HTTP/1.1", *(f"{name}: {value}" for name, value in (upgrade | service.headers).items())]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    assert b" 101 " in connection.recv(16)
    return connection
