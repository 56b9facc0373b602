"""The page at `/`, on which one types text and sees its trees."""

import asyncio

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, PackageLoader

from loraparse.corpus.document import Document
from loraparse.server.api import Options
from loraparse.server.page_parts import Position, first_part
from loraparse.server.replies import json_reply
from loraparse.server.scheduler import ParseTask, Scheduler
from loraparse.views.arcs import diagram
from loraparse.views.escaping import printable, templates
from loraparse.views.layout import DOUBTFUL

# For each language: its BCP 47 tag, its own name and an example. The page offers those that the model can parse.
_EXAMPLES = {
    "English": ("en", "English", "She doesn't like the rain that falls in April."),
    "French": ("fr", "Français", "Les enfants parlent du film qu'ils ont vu hier."),
    "Russian": ("ru", "Русский", "Вчера мы долго гуляли по старому городу."),
    "Greek": ("el", "Ελληνικά", "Τα παιδιά παίζουν στον κήπο κάθε απόγευμα."),
    "Arabic": ("ar", "العربية", "قرأت الطالبة كتابا جديدا في المكتبة."),
    "Hindi": ("hi", "हिन्दी", "बच्चे शाम को बगीचे में खेलते हैं।"),
    "Chinese (Simplified)": ("zh-Hans", "简体中文", "我们明天去图书馆看书。"),
    "Chinese": ("zh-Hant", "繁體中文", "我們明天去圖書館看書。"),
    "Japanese": ("ja", "日本語", "昨日、友達と駅の近くで映画を見た。"),
    "Korean": ("ko", "한국어", "나는 어제 도서관에서 책을 읽었다."),
}


class TreesRequest(Options):
    """A window of the page's text. See `page_parts`."""

    text: str
    start: Position = Position()
    is_last: bool = True


def routes(scheduler: Scheduler) -> APIRouter:
    router, pipeline = APIRouter(include_in_schema=False), scheduler.pipeline
    loaders = [PackageLoader(f"loraparse.{package}") for package in ("server", "views")]
    pages = templates().overlay(loader=ChoiceLoader(loaders))
    languages = sorted(pipeline.ud.languages if pipeline.ud else pipeline.languages)
    examples = [example for language, example in _EXAMPLES.items() if language in languages]
    front = pages.get_template("page.html").render(languages=languages, examples=examples, doubtful=DOUBTFUL)
    draw = pages.get_template("sentence.html").render

    @router.get("/")
    async def page() -> Response:
        return HTMLResponse(front)

    @router.post("/trees")
    async def trees(request: TreesRequest) -> Response:
        options = request.for_pipeline(pipeline.languages)
        part = await asyncio.to_thread(first_part, request.text, request.start, is_last=request.is_last)

        def write(documents: list[Document]) -> Response:
            (document,) = documents
            end = part.join(document)
            numbered = enumerate(document.sentences, request.start.sentences + 1)
            return json_reply(
                {
                    "sentences": [draw(number=number, d=diagram(each, morphology=True)) for number, each in numbered],
                    "words": len(document.words),
                    "conllu": document.to_conllu(),
                    "warnings": list(map(printable, document.warnings)),
                    "end": end.model_dump(),
                    "rest": request.text[len(part.text) :],
                }
            )

        task = ParseTask(characters=len(part.text), read=lambda: [part.document()], options=options, write=write)
        return await scheduler.run(task)

    return router
