"""The catalog: products, their variants, prices and stock."""

from assistants.capabilities.inventory import browsing, catalog, editing, stock
from assistants.capabilities.inventory.importing import IMPORTER
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "inventory",
    capabilities=[
        browsing.inventory_search,
        browsing.inventory_check,
        browsing.inventory_list,
        browsing.inventory_categories,
        editing.inventory_create,
        editing.inventory_add_variant,
        editing.inventory_update,
        editing.inventory_adjust,
        editing.inventory_delete,
    ],
    importers=[IMPORTER],
    events=[stock.SOLD_OUT],
    labels={"prd": catalog.product_label, "var": catalog.variant_label},
    words={
        "inventory": Phrase("Catalog", "Catálogo", "Catálogo"),
        "available": Phrase("Available", "Disponible", "Disponível"),
        "available_at_most": Phrase("Available, at most", "Disponible, como máximo", "Disponível, no máximo"),
        "category": Phrase("Category", "Categoría", "Categoria"),
        "change": Phrase("Change", "Cambio", "Alteração"),
        "cost": Phrase("Cost", "Costo", "Custo"),
        "in_stock": Phrase("In stock", "Hay stock", "Em estoque"),
        "item": Phrase("Product", "Producto", "Produto"),
        "more_variants": Phrase("More variants", "Más variantes", "Mais variantes"),
        "price": Phrase("Price", "Precio", "Preço"),
        "products": Phrase("Products", "Productos", "Produtos"),
        "published": Phrase("Published", "Publicado", "Publicado"),
        "quantity": Phrase("Quantity", "Cantidad", "Quantidade"),
        "sku": Phrase("SKU", "SKU", "SKU"),
        "stock": Phrase("On the shelf", "Existencias", "Estoque físico"),
        "supplier": Phrase("Supplier", "Proveedor", "Fornecedor"),
        "unlimited": Phrase("Never runs out", "Nunca se agota", "Nunca acaba"),
        "variant": Phrase("Variant", "Variante", "Variante"),
        "variants": Phrase("Variants", "Variantes", "Variantes"),
    },
)
