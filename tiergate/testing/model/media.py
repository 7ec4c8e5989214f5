"""The images and documents that the Messages API refuses."""

import base64
import re
import struct

from tiergate.testing.model.request import ApiError, Part, require

MAX_ENCODED_IMAGE = 10 * 1024 * 1024
MAX_IMAGES = 600
MAGIC = {
    "image": {
        "image/jpeg": rb"\xff\xd8\xff",
        "image/png": rb"\x89PNG",
        "image/gif": rb"GIF8",
        "image/webp": rb"RIFF....WEBP",
    },
    "document": {"application/pdf": rb"%PDF-"},
}
JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def check_media(parts: list[Part]) -> None:
    images = sum(part.block["type"] == "image" for part in parts)
    require(images <= MAX_IMAGES, "messages", f"at most {MAX_IMAGES} images are allowed")
    for path, _, block in parts:
        if block["type"] not in MAGIC:
            continue
        source, path = block["source"], f"{path}.source"
        require(
            source.get("type") in ("base64", "url", "file", "text", "content"), path, "unknown source type"
        )
        if source["type"] != "base64":
            continue
        formats, media_type = MAGIC[block["type"]], source.get("media_type")
        require(media_type in list(formats), f"{path}.media_type", f"Input should be one of {list(formats)}")
        try:
            data = base64.b64decode(source.get("data"), validate=True)
        except (TypeError, ValueError):
            raise ApiError(f"{path}.data: invalid base64 data") from None
        require(re.match(formats[media_type], data, re.DOTALL), path, f"the data is not {media_type}")
        if block["type"] == "document":
            require(b"/Encrypt" not in data, path, "the PDF is password protected")
            continue
        require(len(source["data"]) <= MAX_ENCODED_IMAGE, path, "image exceeds 10 MB maximum")
        limit = 2000 if images > 20 else 8000
        try:
            require(max(_size(media_type, data)) <= limit, path, f"image dimensions exceed {limit} pixels")
        except struct.error:
            raise ApiError(f"{path}: Could not process image") from None


def _size(media_type: str, data: bytes) -> tuple[int, ...]:
    if media_type == "image/png":
        return struct.unpack_from(">II", data, 16)
    if media_type == "image/gif":
        return struct.unpack_from("<HH", data, 6)
    if media_type == "image/webp":
        return _webp_size(data)
    offset = 2
    while True:
        marker, length = struct.unpack_from(">xBH", data, offset)
        if marker in JPEG_FRAMES:
            return struct.unpack_from(">HH", data, offset + 5)
        offset += 2 + length


def _webp_size(data: bytes) -> tuple[int, ...]:
    if data[12:16] == b"VP8X":
        return tuple(int.from_bytes(side, "little") + 1 for side in struct.unpack_from("3s3s", data, 24))
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))
