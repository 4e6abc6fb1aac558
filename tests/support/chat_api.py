"""An OpenAI-compatible chat API on loopback."""

import json

from support.loopback import Handler, LoopbackServer
from support.web import HANG_UP, Answer


def completion(content):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return Answer(200, json.dumps({"choices": [choice], "usage": {"total_tokens": 7}}).encode())


def says(*claims):
    """Each claim is a quote and a value."""
    return completion(json.dumps({"answers": [{"quote": q, "value": v} for q, v in claims]}))


def refusal(status, message="no", headers=None, **fields):
    body = json.dumps({"error": {"message": message, **fields}})
    return Answer(status, body.encode(), headers or {})


class ChatApi(LoopbackServer):
    """`reply` is given the JSON of the user's message."""

    def __init__(self):
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = lambda asked: says()
        self.bodies, self.keys = [], []

    def handle_error(self, request, client_address):
        """A client hangs up on a reply that is too long."""

    @property
    def asked(self):
        return [json.loads(body["messages"][-1]["content"]) for body in self.bodies]


class _Handler(Handler):
    def do_POST(self):
        api = self.server
        api.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        api.keys.append(self.headers["Authorization"])
        is_known = self.path.partition("?")[0] == "/v1/chat/completions"
        answer = api.reply(api.asked[-1]) if is_known else refusal(404)
        if answer is not HANG_UP:
            self.send_response_only(answer.status)
            self.send_content(answer.headers, answer.body)
