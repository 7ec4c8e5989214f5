"""Which store, and how to sign in to it."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gateway.settings import BaseUrl, Filled, Settings, Token, must

_Domain = Annotated[
    str,
    must(
        re.compile(r"[a-z0-9][a-z0-9-]*\.myshopify\.com").fullmatch,
        "write the store's own Shopify domain, such as my-store.myshopify.com",
    ),
]


class ShopifySettings(Settings):
    connector: Literal["shopify"] = Field(description="Sells from a Shopify store.")
    shop: _Domain = Field(description="The store's `myshopify.com` domain.")
    client_id: Filled | None = Field(None, description="Of an app made in Shopify's Dev Dashboard.")
    client_secret: Token | None = Field(None, description="Of the same app.")
    access_token: Token | None = Field(
        None, description="In place of those two, an Admin API token that lasts."
    )
    site_ids_are_customers: bool = Field(
        False,
        description="Whether the `sub` that the site signs for the widget is the Shopify customer's id.",
    )
    api_url: BaseUrl | None = Field(None, description="The provider's origin, if it is not `shop`.")

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if not (bool(self.client_id) == bool(self.client_secret) != bool(self.access_token)):
            raise ValueError("give either `client_id` and `client_secret`, or `access_token`")
        return self
