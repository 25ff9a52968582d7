"""Puts attachments into a prompt in the way that DSH takes them."""

from base64 import b64encode

import trio

from dsh_queue.actors.dsh.transport import Transport
from dsh_queue.actors.dsh.wire import Wire, parse
from dsh_queue.actors.rules.attachment import Attachment
from dsh_queue.actors.rules.record import Json

ATTACHMENT_REFUSED = "session/attachment-invalid"


class _Receipt(Wire):
    receipt_id: str


async def content_block(transport: Transport, session_id: str, attachment: Attachment, content: bytes) -> Json:
    """An image goes inside the prompt. Any other file is uploaded first, and the model is given the path of DSH's copy.

    DSH holds an upload's receipt in memory, for one session, so a block is made anew for each delivery.
    """
    file = {"name": attachment.name, "data": await trio.to_thread.run_sync(lambda: b64encode(content).decode())}
    if attachment.image_type:
        return {"type": "image", "mediaType": attachment.image_type, **file}
    receipt = parse(_Receipt, await transport.call("fileUploads/upload", {"agentId": session_id, "request": file}))
    return {"type": "file", "receiptId": receipt.receipt_id}
