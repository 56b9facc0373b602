"""The page at `/`, on which one types text and sees its trees."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, PackageLoader

from loraparse.corpus.document import Document
from loraparse.server.api import Options
from loraparse.server.replies import json_reply
from loraparse.server.scheduler import Job, Scheduler
from loraparse.views.arcs import diagram
from loraparse.views.escaping import templates
from loraparse.views.layout import DOUBTFUL

MOST_DRAWN = 100
"""Sentences. The download has them all."""

# By language: its tag, its own name and a text. The page offers those that the model can parse.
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
    text: str


def routes(scheduler: Scheduler) -> APIRouter:
    router, pipeline = APIRouter(include_in_schema=False), scheduler.pipeline
    loaders = [PackageLoader(f"loraparse.{package}") for package in ("server", "views")]
    pages = templates().overlay(loader=ChoiceLoader(loaders))
    languages = sorted(pipeline.ud.languages if pipeline.ud else pipeline.languages)
    examples = [example for language, example in _EXAMPLES.items() if language in languages]
    front = pages.get_template("page.html").render(languages=languages, examples=examples, doubtful=DOUBTFUL)

    def write(documents: list[Document]) -> Response:
        (document,) = documents
        drawn = [diagram(sentence, morphology=True) for sentence in document.sentences[:MOST_DRAWN]]
        html = pages.get_template("trees.html").render(diagrams=drawn, warnings=document.warnings)
        counts = {"sentences": len(document.sentences), "drawn": len(drawn), "words": len(document.words)}
        return json_reply({"html": html, "conllu": document.to_conllu(), **counts})

    @router.get("/")
    async def page() -> Response:
        return HTMLResponse(front)

    @router.post("/trees")
    async def trees(request: TreesRequest) -> Response:
        text, options = request.text, request.for_pipeline(pipeline.languages)
        job = Job(characters=len(text), read=lambda: [Document(text)], options=options, write=write)
        return await scheduler.run(job)

    return router
