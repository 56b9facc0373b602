"""Requests beside each other. A closed stage holds the model still, so no test depends on timing."""

import http.client
import json
import logging
import socket
import threading
import urllib.error
import urllib.request
from contextlib import suppress

import pytest
from server_support import FORM, JSON, finish, rule_pipeline, serving, wait_until

from loraparse import Document
from loraparse.server import forms, scheduler
from loraparse.server.priority import ShortestFirstPool

LARGE = "One more sentence here. " * 300


@pytest.fixture
def jobs(monkeypatch):
    """Every job that has reached the scheduler."""
    seen, run = [], scheduler.Scheduler.run

    async def record(self, job):
        seen.append(job)
        return await run(self, job)

    monkeypatch.setattr(scheduler.Scheduler, "run", record)
    return seen


def hold(client, text="First"):
    """Start a request, and keep the model busy with it."""
    client.pipeline.ud.open.clear()
    connection = client.start_parse(text=text)
    wait_until(lambda: client.pipeline.ud.calls)
    return connection


def release(client, jobs, count):
    wait_until(lambda: len(jobs) == count)
    assert client.send("GET", "/health").status == 200  # by now the last job is in the queue
    client.pipeline.ud.open.set()


def alone(text, **options):
    return rule_pipeline().parse(text, **options).to_json()


def test_requests_that_wait_together_share_a_batch_for_each_set_of_options(jobs):
    asked = [(f"Text {number}", [None, "de", "German"][number % 3]) for number in range(9)]
    with serving() as client:
        first = hold(client)
        others = [client.start_parse(text=text, language=language) for text, language in asked]
        release(client, jobs, 10)
        assert finish(first).text == alone("First")
        assert [finish(other).text for other in others] == [alone(text, language=name) for text, name in asked]
        assert sorted(map(len, client.pipeline.ud.calls)) == [1, 3, 6]


def test_a_request_that_fails_spoils_no_other_and_its_text_is_not_logged(jobs, caplog):
    with serving() as client, caplog.at_level(logging.INFO):
        requests = [hold(client), *(client.start_parse(text=text) for text in ("Before", "secret crash", "After"))]
        requests.append(client.start("GET", "/process?parser&data=secret"))
        release(client, jobs, 5)
        answers = [finish(request) for request in requests]
    assert [answer.status for answer in answers] == [200, 200, 500, 200, 400]
    assert (answers[1].text, answers[3].text) == (alone("Before"), alone("After"))
    assert "ValueError" in caplog.text
    assert "secret" not in caplog.text


def test_a_small_request_passes_a_large_one_whose_answer_is_unchanged(jobs):
    with serving() as client:
        large = hold(client, LARGE)
        small = client.start_parse(text="Small")
        release(client, jobs, 2)
        assert (finish(small).text, finish(large).text) == (alone("Small"), alone(LARGE))
        first, second, *rest = client.pipeline.ud.calls
    assert len(first) < 10
    assert [item.text for item in second] == ["Small"]
    assert rest


def test_a_large_request_of_varied_texts_gets_the_answers_of_parse_many(client):
    texts = [("Parle du thé. " if n % 4 else "Go. ") * (n % 7) + "word " * (n * 7 % 300) for n in range(60)]
    assert client.parse(texts=texts).json == [json.loads(alone(text)) for text in texts]


@pytest.mark.parametrize("text", ["Small", LARGE], ids=["waiting", "begun"])
def test_the_work_of_a_client_that_leaves_is_dropped(jobs, text):
    with serving() as client:
        first = hold(client, text)
        leaving = client.start_parse(text="Dropped") if text == "Small" else first
        wait_until(lambda: len(jobs) == 1 + (leaving is not first))
        leaving.close()
        wait_until(lambda: jobs[-1].abandoned)
        client.pipeline.ud.open.set()
        assert client.parse(text="Next").text == alone("Next")
        first.close()
    assert len(client.pipeline.ud.calls) == 2


def test_a_full_queue_gets_a_503_while_the_model_is_busy(jobs):
    with serving(max_queue=2) as client:
        waiting = [hold(client), client.start_parse(text="Second")]
        wait_until(lambda: len(jobs) == 2)
        refused = client.parse(text="Third")
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        release(client, jobs, 2)
        assert [finish(request).status for request in waiting] == [200, 200]
        assert client.parse(text="Third").status == 200


def test_large_bodies_fill_their_own_share_of_the_queue_and_no_more(jobs):
    body = '{"text": "Padded"}'.ljust(1 << 20)
    with serving(max_body=1 << 20) as client:
        waiting = [hold(client), *(client.start("POST", "/parse", body, JSON) for _ in range(8))]
        wait_until(lambda: len(jobs) == 9)
        assert client.send("POST", "/parse", body, JSON).status == 503
        waiting.append(client.start_parse(text="Small"))
        release(client, jobs, 10)
        assert {finish(request).status for request in waiting} == {200}
        assert client.send("POST", "/parse", body, JSON).status == 200


def test_a_body_over_the_limit_gets_a_413_however_it_is_sent():
    with serving(max_body=100) as client:
        assert client.send("POST", "/parse", '{"text": "a"}'.ljust(100), JSON).status == 200
        assert client.send("POST", "/parse", iter([b" " * 60] * 2), JSON).status == 413
        assert client.send("POST", "/parse", None, {"Content-Length": "101"}).status == 413  # before the body comes
        with pytest.raises(urllib.error.HTTPError, match="413") as refusal:  # urllib sends all before it reads
            urllib.request.urlopen(f"{client.url}/process", b"a" * 20_000_000)
        assert b"100 bytes" in refusal.value.read()
        assert client.send("GET", "/process?data=" + "a" * 70_000).status == 414


def test_a_stalled_body_takes_no_place_in_the_queue_and_times_out():
    with serving(max_queue=1, body_seconds=0.5) as client:
        stalled = client.start("POST", "/parse", "{", JSON | {"Content-Length": "50"})
        assert client.parse(text="Next").status == 200
        assert finish(stalled).status == 408


def test_a_stop_finishes_the_requests_in_flight(jobs):
    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(client.address) != 0

    with serving() as client:
        requests = [hold(client), client.start_parse(text="Second"), client.start_parse(text=LARGE)]
        wait_until(lambda: len(jobs) == 3)
        client.server.should_exit = True
        wait_until(refuses_connections)
        client.pipeline.ud.open.set()
        assert [finish(request).text for request in requests] == [alone("First"), alone("Second"), alone(LARGE)]


def test_a_request_just_over_the_small_size_passes_large_ones_that_came_first(jobs, monkeypatch):
    medium, stuck, work = "A middling request. " * 101, threading.Event(), scheduler._work

    def finish_large_ones_late(pipeline, tasks):
        """The large requests keep their places until the medium one has its answer."""
        answers = work(pipeline, tasks)
        assert tasks[0].characters < len(LARGE) or stuck.wait(30)
        return answers

    monkeypatch.setattr(scheduler, "_work", finish_large_ones_late)
    with serving() as client:
        large = [hold(client, LARGE * 2), *(client.start_parse(text=LARGE * 2) for _ in range(4))]
        wait_until(lambda: len(jobs) == 5)
        passing = client.start_parse(text=medium)
        release(client, jobs, 6)
        assert (len(medium) > scheduler.SMALL_CHARACTERS, finish(passing).text) == (True, alone(medium))
        assert not any(task.answer.done() for task in jobs[:5])
        stuck.set()
        assert {finish(request).text for request in large} == {alone(LARGE * 2)}


def test_the_shortest_work_goes_first_and_the_longest_is_not_starved():
    pool, started, go, order = ShortestFirstPool(1, "test"), threading.Event(), threading.Event(), []
    pool.submit(0, lambda: (started.set(), go.wait(30)))
    assert started.wait(30)
    futures = {size: pool.submit(size, lambda size=size: order.append(size)) for size in (99, 6, 5, 4, 3, 2, 1)}
    futures[2].cancel()
    go.set()
    pool.shutdown()
    assert order == [1, 3, 4, 99, 5, 6]


def test_health_answers_while_a_large_form_is_decoded(monkeypatch):
    started, go, decode = threading.Event(), threading.Event(), forms.decode
    monkeypatch.setattr(forms, "decode", lambda *given: (started.set(), go.wait(30), decode(*given))[-1])
    with serving() as client:
        slow = client.start("POST", "/process", "tokenizer&data=" + "a+" * 10_000, FORM)
        assert started.wait(30)
        assert client.send("GET", "/health").status == 200
        go.set()
        assert finish(slow).status == 200


@pytest.mark.parametrize("before", [b"", b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"], ids=["first", "second"])
def test_headers_that_never_end_lose_their_connection(before):
    with serving(header_seconds=0.1) as client, socket.create_connection(client.address, 30) as slow:
        wait_until(lambda: client.server.server_state.connections)
        with suppress(ConnectionError):
            slow.sendall(before + b"GET /health HTTP/1.1\r\nX: ")
            wait_until(lambda: not client.server.server_state.connections or not slow.send(b"x"))
        wait_until(lambda: not client.server.server_state.connections)


def test_a_slow_parse_is_not_taken_for_a_slow_client():
    with serving(header_seconds=0.1, body_seconds=0.1) as client:
        request = hold(client)
        with socket.create_connection(client.address, 30) as silent, suppress(ConnectionError):
            assert silent.recv(1) == b""  # the limits have passed by now
        client.pipeline.ud.open.set()
        assert finish(request).text == alone("First")


@pytest.mark.parametrize("stopping", [False, True])
def test_a_client_that_reads_nothing_is_dropped(monkeypatch, stopping):
    monkeypatch.setattr(Document, "to_json", lambda _: " " * 30_000_000)
    with serving(stop_seconds=0.1, body_seconds=600 if stopping else 0.2) as client:
        state = client.server.server_state
        deaf = client.start_parse(text="Hi")
        wait_until(lambda: state.total_requests)
        client.server.should_exit = stopping
        wait_until(lambda: not state.connections)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            finish(deaf)


def test_a_half_sent_body_does_not_delay_a_stop():
    with serving(stop_seconds=0.1, body_seconds=600) as client:
        stalled = client.start("POST", "/parse", "{", JSON | {"Content-Length": "50"})
        wait_until(lambda: client.server.server_state.tasks)
        client.server.should_exit = True
        with pytest.raises(ConnectionError):
            finish(stalled)
