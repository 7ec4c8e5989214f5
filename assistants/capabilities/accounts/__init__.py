"""What each contact owes. Orders and bookings add charges here, and payments settle them."""

from assistants.capabilities.accounts import books, contact_data, statements
from assistants.capabilities.accounts.how_to_pay import PAYMENTS
from assistants.capabilities.accounts.importing import IMPORTER
from assistants.capabilities.accounts.words import WORDS
from gateway.parts import Part

__all__ = ["PART", "books"]

PART = Part(
    "accounts",
    capabilities=[
        statements.my_balance,
        statements.payments_balance,
        statements.payments_debtors,
        statements.payments_charges,
        statements.payments_charge,
    ],
    importers=[IMPORTER],
    sections=[PAYMENTS],
    contact_data=contact_data.CONTACT_DATA,
    labels={"chg": statements.charge_label},
    words=WORDS,
)
