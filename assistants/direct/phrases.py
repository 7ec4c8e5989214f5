"""What direct mode itself says."""

from gateway.language import Phrase

NO_AI = Phrase(
    "_Automatic reply: no AI is answering._",
    "_Respuesta automática: no está respondiendo una IA._",
    "_Resposta automática: não é uma IA que está respondendo._",
)
CHOOSE = Phrase("Ask a question, or choose:", "Haz una pregunta o elige:", "Faça uma pergunta ou escolha:")
NOTHING_TO_OFFER = Phrase(
    "There is nothing I can do here right now.",
    "Por ahora no hay nada que pueda hacer aquí.",
    "No momento não há nada que eu possa fazer aqui.",
)
NO_SUCH_COMMAND = Phrase("There is no such command.", "Ese comando no existe.", "Esse comando não existe.")
NOTHING_FOUND = Phrase("Nothing was found.", "No se encontró nada.", "Nada foi encontrado.")
DONE = Phrase("Done.", "Hecho.", "Feito.")
SOURCE = Phrase("Source", "Fuente", "Fonte")
MENU = Phrase("Menu", "Menú", "Menu")
MORE = Phrase("More", "Más", "Mais")
SKIP = Phrase("Skip", "Omitir", "Pular")
FINISH = Phrase("That is all", "Eso es todo", "É só isso")
CANCEL = Phrase("Cancel", "Cancelar", "Cancelar")
STALE = Phrase(
    "_This may be out of date._", "_Esto puede estar desactualizado._", "_Isto pode estar desatualizado._"
)
HAS_MORE = Phrase(
    "_There are more: narrow it down._", "_Hay más: afina la búsqueda._", "_Há mais: refine a busca._"
)
WHICH_ONE = Phrase("Which one", "Cuál", "Qual")
WHAT_TO_CHANGE = Phrase("What do you want to change?", "¿Qué quieres cambiar?", "O que você quer alterar?")
NOT_VALID = Phrase("missing or not valid", "falta o no es válido", "está faltando ou não é válido")
UNCLOSED_QUOTE = Phrase(
    'A quote was not closed. Write it like: /name key="two words"',
    'Falta cerrar unas comillas. Se escribe así: /nombre clave="dos palabras"',
    'Faltou fechar as aspas. Escreva assim: /nome chave="duas palavras"',
)
NEEDS_KEYS = Phrase(
    "Write each value as key=value. The keys are: {keys}",
    "Escribe cada valor como clave=valor. Las claves son: {keys}",
    "Escreva cada valor como chave=valor. As chaves são: {keys}",
)
REPEATED_KEY = Phrase("{key} is given twice.", "{key} aparece dos veces.", "{key} aparece duas vezes.")
AMBIGUOUS_NUMBER = Phrase(
    "{number} could be read two ways. Write it with no thousands separator, such as 1500 or 1.50.",
    "{number} se puede leer de dos formas. Escríbelo sin separador de miles, como 1500 o 1,50.",
    "{number} pode ser lido de duas formas. Escreva sem separador de milhar, como 1500 ou 1,50.",
)
