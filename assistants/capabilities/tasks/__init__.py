"""The team's tasks, and customers' requests."""

from assistants.capabilities.tasks import records
from assistants.capabilities.tasks.contact_data import CONTACT_DATA
from assistants.capabilities.tasks.managing import (
    tasks_assignees,
    tasks_create,
    tasks_get,
    tasks_list,
    tasks_update,
)
from assistants.capabilities.tasks.requests import my_requests, my_requests_create
from gateway.language import Phrase
from gateway.parts import Part

PART = Part(
    "tasks",
    capabilities=[
        my_requests,
        my_requests_create,
        tasks_list,
        tasks_get,
        tasks_assignees,
        tasks_create,
        tasks_update,
    ],
    jobs=[records.DUE],
    events=[records.TASK_CREATED, records.TASK_UPDATED, records.TASK_CLOSED],
    contact_data=CONTACT_DATA,
    labels={"tsk": records.label},
    words={
        "assignee_id": Phrase("Assigned to", "Asignada a", "Atribuída a"),
        "details": Phrase("Details", "Detalles", "Detalhes"),
        "done": Phrase("Done", "Hecha", "Concluída"),
        "due_at": Phrase("Due", "Vence", "Prazo"),
        "is_request": Phrase("From a customer", "De un cliente", "De um cliente"),
        "open": Phrase("Open", "Abierta", "Aberta"),
        "reply": Phrase("Reply", "Respuesta", "Resposta"),
        "requests": Phrase("Requests", "Solicitudes", "Solicitações"),
        "tasks": Phrase("Tasks", "Tareas", "Tarefas"),
    },
)
