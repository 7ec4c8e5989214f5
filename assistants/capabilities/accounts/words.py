"""What people call the parts of an account."""

from assistants.capabilities.accounts.how_to_pay import HOW_TO_PAY
from assistants.capabilities.accounts.statements import KINDS
from gateway.language import Phrase

WORDS = KINDS | {
    "payments": Phrase("Payments", "Pagos", "Pagamentos"),
    "balance": Phrase("Balance", "Saldo", "Saldo"),
    "balances": Phrase("Balances", "Saldos", "Saldos"),
    "charges": Phrase("Charges", "Cargos", "Cobranças"),
    "created_at": Phrase("Date", "Fecha", "Data"),
    "currency": Phrase("Currency", "Moneda", "Moeda"),
    "due": Phrase("To pay", "Por pagar", "A pagar"),
    "how_to_pay": HOW_TO_PAY,
    "in_credit": Phrase("In their favour", "Con saldo a favor", "Com saldo a favor"),
    "kind": Phrase("Kind", "Tipo", "Tipo"),
    "more_unpaid": Phrase("More unpaid", "Más sin pagar", "Mais em aberto"),
    "record_id": Phrase("Record", "Registro", "Registro"),
    "total": Phrase("Total", "Total", "Total"),
    "unpaid": Phrase("Unpaid", "Sin pagar", "Em aberto"),
    "voided_at": Phrase("Voided", "Anulado", "Anulado"),
}
