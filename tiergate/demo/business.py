"""A sample business while the demo runs, with the parts that its website and its customers' phones would play."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import jwt

from gateway.assistant import Assistant
from gateway.capability.toolset import Toolset
from gateway.db import Db
from gateway.errors import NotFound
from gateway.identity import proofs
from gateway.identity.speaker import Proof, Speaker
from gateway.policy import Tier
from tiergate.demo.samples import Sample
from tiergate.testing.doubles.twilio import FakeTwilio
from tiergate.testing.doubles.whatsapp import Draft, Sent

IDENTITY_SECONDS = 900


@dataclass
class Business:
    sample: Sample
    assistant: Assistant
    twilio: FakeTwilio
    identity_secret: str
    _chats: dict[Tier, list[Sent | str]] = field(default_factory=lambda: defaultdict(list))

    def identity(self, tier: Tier) -> str | None:
        """What the business's site would sign for this person. It has no account for a visitor."""
        person = self.sample.script.people[tier]
        if person.site_id is None:
            return None
        claims = {"sub": person.site_id, "exp": time.time() + IDENTITY_SECONDS, "name": person.name}
        proved = {"phone_number": person.phone, "phone_number_verified": True}
        return jwt.encode(claims | proved, self.identity_secret)

    def speaker(self, db: Db, tier: Tier) -> Speaker:
        """The person as the gateway sees them now: a guest may have booked, and a member may have been removed."""
        proof = Proof("shell", Tier.GUEST)
        phone = self.sample.script.people[tier].phone
        known = proofs.by_identity(db, proof, "phone", phone) if tier > Tier.GUEST else None
        return known or Speaker(Tier.GUEST, proof)

    def toolsets(self, db: Db) -> dict[Tier, Toolset]:
        return {tier: self.assistant.toolset(self.speaker(db, tier).rights("chat")) for tier in Tier}

    def chat(self, tier: Tier) -> list[Sent | str]:
        """What this person's phone shows: their own words, and what Twilio was asked to send them."""
        inbox = self.twilio.inbox(self.sample.script.people[tier].phone)
        while not inbox.empty():
            self._chats[tier].append(inbox.get_nowait())
        return self._chats[tier]

    async def write(
        self, tier: Tier, text: str, *, pressed_on: str | None, is_signed: bool
    ) -> dict[str, Any]:
        """Posts Twilio's webhook for a message from this person's phone, and says how that went."""
        person, chat = self.sample.script.people[tier], self.chat(tier)
        draft = Draft(self.twilio.new_id(), text)
        if pressed_on:
            offer = next((each for each in chat if isinstance(each, Sent) and each.id == pressed_on), None)
            if offer is None or text not in offer.options:
                raise NotFound
            draft.pressed, draft.quoting = (offer, offer.options[text]), offer.id
        form = self.twilio.form(self.twilio.handset(person.phone, name=person.name), draft)
        if is_signed:
            chat.append(text)
            self.twilio.last_heard[person.phone] = time.time()
            status = await self.twilio.post(form)
        else:
            async with self.twilio.http.post(self.twilio.webhook_url, data=form) as response:
                status = response.status
        return {
            "status": status,
            "form": {name: form[name] for name in ("From", "To", "ProfileName", "Body")},
        }
