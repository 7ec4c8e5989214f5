"""The images and documents that the Messages API refuses."""

import base64
import io

from PIL import Image

from tiergate.testing.model.request import ApiError, Part, require

MAX_ENCODED_IMAGE = 10 * 1024 * 1024
MAX_IMAGES = 600
MEDIA_TYPES = {
    "image": ["image/jpeg", "image/png", "image/gif", "image/webp"],
    "document": ["application/pdf"],
}


def check_media(parts: list[Part]) -> None:
    images = sum(part.block["type"] == "image" for part in parts)
    require(images <= MAX_IMAGES, "messages", f"at most {MAX_IMAGES} images are allowed")
    for path, _, block in parts:
        if block["type"] not in MEDIA_TYPES:
            continue
        source, path = block["source"], f"{path}.source"
        require(
            source.get("type") in ("base64", "url", "file", "text", "content"), path, "unknown source type"
        )
        if source["type"] != "base64":
            continue
        formats, media_type = MEDIA_TYPES[block["type"]], source.get("media_type")
        require(media_type in formats, f"{path}.media_type", f"Input should be one of {formats}")
        try:
            data = base64.b64decode(source.get("data"), validate=True)
        except (TypeError, ValueError):
            raise ApiError(f"{path}.data: invalid base64 data") from None
        if block["type"] == "document":
            require(data.startswith(b"%PDF-"), path, f"the data is not {media_type}")
            require(b"/Encrypt" not in data, path, "the PDF is password protected")
        else:
            require(len(source["data"]) <= MAX_ENCODED_IMAGE, path, "image exceeds 10 MB maximum")
            _check_image(data, media_type, path, longest_side=2000 if images > 20 else 8000)


def _check_image(data: bytes, media_type: str, path: str, longest_side: int) -> None:
    try:
        image = Image.open(io.BytesIO(data), formats=[media_type.removeprefix("image/")])
    except (OSError, Image.DecompressionBombError):
        raise ApiError(f"{path}: the data is not {media_type}") from None
    require(max(image.size) <= longest_side, path, f"image dimensions exceed {longest_side} pixels")
