"""What people call the parts of an order."""

from gateway.language import Phrase

STATUSES = {
    "quote": Phrase("Quote", "Cotización", "Orçamento"),
    "in_review": Phrase("In review", "En revisión", "Em análise"),
    "pending": Phrase("Pending", "Pendiente", "Pendente"),
    "confirmed": Phrase("Confirmed", "Confirmado", "Confirmado"),
    "fulfilled": Phrase("Delivered", "Entregado", "Entregue"),
    "cancelled": Phrase("Cancelled", "Cancelado", "Cancelado"),
    "expired": Phrase("Expired", "Vencido", "Expirado"),
}

WORDS = STATUSES | {
    "orders": Phrase("Orders", "Pedidos", "Pedidos"),
    "storefront": Phrase("Shop", "Tienda", "Loja"),
    "discount": Phrase("Discount", "Descuento", "Desconto"),
    "expires_at": Phrase("Expires", "Vence", "Vence em"),
    "extra": Phrase("Not in the catalog", "Fuera del catálogo", "Fora do catálogo"),
    "items": Phrase("Products", "Productos", "Produtos"),
    "number": Phrase("Number", "Número", "Número"),
    "order_id": Phrase("Order", "Pedido", "Pedido"),
    "paid": Phrase("Paid", "Pagado", "Pago"),
    "refunded": Phrase("Refunded", "Devuelto", "Reembolsado"),
    "restock": Phrase("Back into stock", "Vuelve al stock", "Volta ao estoque"),
    "url": Phrase("Link", "Enlace", "Link"),
    "valid_days": Phrase("Days valid", "Días de validez", "Dias de validade"),
    "variant_id": Phrase("Variant", "Variante", "Variante"),
}

PAGE = {
    "your_order": Phrase("Your order", "Tu pedido", "Seu pedido"),
    "your_details": Phrase("Your details", "Tus datos", "Seus dados"),
    "name": Phrase("Name", "Nombre", "Nome"),
    "phone": Phrase("Phone", "Teléfono", "Telefone"),
    "email": Phrase("Email", "Correo", "E-mail"),
    "one_is_enough": Phrase(
        "A phone or an email is enough.",
        "Basta con un teléfono o un correo.",
        "Basta um telefone ou um e-mail.",
    ),
    "note": Phrase(
        "Delivery address or note (optional)",
        "Dirección de entrega o nota (opcional)",
        "Endereço de entrega ou observação (opcional)",
    ),
    "place": Phrase("Place the order", "Confirmar el pedido", "Confirmar o pedido"),
    "nothing_charged": Phrase(
        "You pay nothing yet. The next page says how to pay.",
        "Todavía no pagas nada. En la página siguiente verás cómo pagar.",
        "Você ainda não paga nada. A próxima página explica como pagar.",
    ),
    "accept": Phrase("Accept the quote", "Aceptar la cotización", "Aceitar o orçamento"),
    "cancel_it": Phrase("Cancel this order?", "¿Cancelar este pedido?", "Cancelar este pedido?"),
    "keep": Phrase("Keep it", "Mantenerlo", "Manter"),
    "surely": Phrase("Yes, cancel it", "Sí, cancelarlo", "Sim, cancelar"),
    "cancel": Phrase("Cancel the order", "Cancelar el pedido", "Cancelar o pedido"),
}

# What the order's page says first, by status.
NEWS = {
    "quote": Phrase(
        "These prices hold until {until}. Nothing is reserved until you accept.",
        "Estos precios valen hasta el {until}. No se reserva nada hasta que aceptes.",
        "Estes preços valem até {until}. Nada fica reservado até você aceitar.",
    ),
    "in_review": Phrase(
        "We have your order, and will confirm that it is available. There is nothing to do until then.",
        "Recibimos tu pedido y vamos a confirmar que esté disponible. Hasta entonces no tienes que hacer nada.",
        "Recebemos seu pedido e vamos confirmar a disponibilidade. Até lá, você não precisa fazer nada.",
    ),
    "pending": Phrase(
        "We have your order. It is reserved for you until {until}.",
        "Recibimos tu pedido. Queda reservado hasta el {until}.",
        "Recebemos seu pedido. Ele fica reservado até {until}.",
    ),
    "confirmed": Phrase(
        "Your order is confirmed.", "Tu pedido está confirmado.", "Seu pedido está confirmado."
    ),
    "fulfilled": Phrase(
        "Your order has been delivered or shipped. Thank you!",
        "Tu pedido ya fue entregado o enviado. ¡Gracias!",
        "Seu pedido já foi entregue ou enviado. Agradecemos!",
    ),
    "cancelled": Phrase("This was cancelled.", "Esto se canceló.", "Isto foi cancelado."),
    "expired": Phrase(
        "This has expired, and nothing is reserved. If you have paid, or still want it, write to us.",
        "Esto venció y no hay nada reservado. Si ya pagaste o todavía lo quieres, escríbenos.",
        "Isto expirou e nada está reservado. Se você já pagou ou ainda quer, fale com a gente.",
    ),
}
