"""The business's documents, each with a floor, and search in them."""

from assistants.capabilities.knowledge import asking, embeddings, managing, unanswered
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "knowledge",
    capabilities=[
        asking.knowledge_search,
        unanswered.knowledge_questions,
        unanswered.knowledge_dismiss_question,
        managing.knowledge_list,
        managing.knowledge_get,
        managing.knowledge_add,
        managing.knowledge_upload,
        managing.knowledge_update,
        managing.knowledge_remove,
    ],
    sections=[embeddings.SECTION],
    check=embeddings.check,
    jobs=[embeddings.EMBED, unanswered.REVIEW],
    uploads={"knowledge": managing.stage},
    labels={"doc": managing.label, "upl": managing.upload_label},
    words={
        "updated_at": Phrase("Updated", "Actualizado", "Atualizado"),
        "knowledge": Phrase("Knowledge", "Conocimiento", "Conhecimento"),
        "documents": Phrase("Documents", "Documentos", "Documentos"),
        "passages": Phrase("Passages", "Fragmentos", "Trechos"),
        "source": Phrase("Source", "Fuente", "Fonte"),
        "min_audience": Phrase("Lowest tier", "Nivel mínimo", "Nível mínimo"),
        "upload_id": Phrase("File", "Archivo", "Arquivo"),
        "questions": Phrase("Questions", "Preguntas", "Perguntas"),
        "times": Phrase("Times", "Veces", "Vezes"),
        "last_asked": Phrase("Last asked", "Última vez", "Última vez"),
    },
)
