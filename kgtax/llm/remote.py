"""A model on an OpenAI-compatible server. Servers differ in what they accept, so requests adapt to refusals."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlsplit

import openai

from kgtax.errors import InputError, UnreachableError, first_line
from kgtax.limits import LONGEST_WAIT_SECONDS
from kgtax.llm.chat import Failure, Json, Prompt, Understood
from kgtax.llm.parsing import without_thinking

_RETRIES = 3
_TRIES_AT_AN_ANSWER = 3
# A server that has answered nothing after this many failed prompts is not asked the rest.
_MOST_FAILURES_AT_START = 12
# Reasoning models spend tokens before they write anything.
_MORE_TOKENS, _MOST_TOKENS = 4, 32_000
_SHORTEST_SECRET = 6


class RemoteModel:
    in_process = is_small = False

    def __init__(self, url: str, name: str | None, timeout: float, concurrency: int) -> None:
        parts, self._key = urlsplit(url), os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY has characters that a key cannot have")
        self._server = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self._secrets = [text for text in (self._key, parts.password or "") if len(text) >= _SHORTEST_SECRET]
        is_here = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=min(timeout, LONGEST_WAIT_SECONDS),
            max_retries=_RETRIES,
            # A redirect would lead to an address that the user did not give.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_here),
        )
        self._concurrency = concurrency
        self._refused: set[str] = set()
        self._answered = self._failed = 0
        self._model = name or self._only_model()
        # llama.cpp names a model by its file's path.
        self.name = os.path.basename(self._model) if os.path.isabs(self._model) else self._model  # noqa: PTH117, PTH119
        self.identity = f"{self._server} {self._model}"

    def _only_model(self) -> str:
        try:
            names = [str(model.id) for model in self._client.models.list().data or ()]
        except openai.APIConnectionError as error:
            raise self._unreachable(error) from None
        except openai.OpenAIError, AttributeError, ValueError:
            names = []
        if len(names) != 1:
            offered = f"; it offers {self._redacted(', '.join(names[:8]))}" if names else ""
            raise InputError(f"name the server's model with --llm{offered}", self._server)
        return names[0]

    def complete(self, prompts: Sequence[Prompt], understood: Understood) -> Iterator[tuple[int, str | Failure]]:
        waiting, stopped = iter(enumerate(prompts)), threading.Event()
        finished: SimpleQueue[Future[tuple[int, str | Failure]]] = SimpleQueue()

        def work() -> None:
            for number, prompt in waiting:
                if stopped.is_set():
                    return
                outcome: Future[tuple[int, str | Failure]] = Future()
                try:
                    outcome.set_result((number, self._answer(number, prompt, understood)))
                except Exception as error:
                    outcome.set_exception(error)
                finished.put(outcome)

        # Unlike a pool's threads, daemons don't make Ctrl-C wait for a slow server.
        for _ in range(min(self._concurrency, len(prompts))):
            threading.Thread(target=work, daemon=True).start()
        try:
            for _ in prompts:
                yield finished.get().result()
        finally:
            stopped.set()

    def _answer(self, number: int, prompt: Prompt, understood: Understood) -> str | Failure:
        if not self._answered and self._failed >= _MOST_FAILURES_AT_START:
            return Failure("not asked, because the server had failed every request")
        most_tokens, cause = prompt.most_tokens, ""
        for attempt in range(_TRIES_AT_AN_ANSWER):
            try:
                text, cut = _content(self._send(prompt, most_tokens))
            except ValueError as error:  # First, because the client's error for broken JSON is of both kinds.
                cause = self._redacted(first_line(error))
                continue
            except openai.OpenAIError as error:
                cause = self._explained(error)
                break
            if cut:
                most_tokens = min(most_tokens * _MORE_TOKENS, _MOST_TOKENS)
            if understood(number, text) and (not cut or attempt):
                self._answered += 1
                return self._redacted(text)
            cause = f"the answer was not understood: {self._redacted(text)[:80]!r}" if text else "the answer was empty"
        self._failed += 1
        return Failure(cause)

    def _send(self, prompt: Prompt, most_tokens: int) -> Any:
        """A parameter that the server objects to is left out of this and all later requests."""
        assert isinstance(prompt.form, Json)
        schema = {"name": "answer", "strict": True, "schema": prompt.form.schema}
        alternatives: list[dict[str, tuple[str, object]]] = [
            {"temperature": ("temperature", 0)},
            {name: (name, most_tokens) for name in ("max_tokens", "max_completion_tokens")},
            {
                "json_schema": ("response_format", {"type": "json_schema", "json_schema": schema}),
                "json_object": ("response_format", {"type": "json_object"}),
            },
        ]
        refused = set(self._refused)
        while True:
            usable = [[(key, value) for key, value in each.items() if key not in refused] for each in alternatives]
            used = dict(options[0] for options in usable if options)
            body: dict[str, Any] = {"model": self._model, "messages": prompt.messages, **dict(used.values())}
            try:
                response = self._client.chat.completions.create(**body)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                named = [key for key, (name, _) in used.items() if key in str(error) or name in str(error)]
                # A refusal that names nothing is most often about the format.
                if not (blamed := named or [key for key in used if key.startswith("json")]):
                    raise
                refused.add(blamed[0])
            else:
                self._refused |= refused
                return response

    def _explained(self, error: openai.OpenAIError) -> str:
        """Raises if no request can be expected to work."""
        if isinstance(error, openai.APITimeoutError):
            return "the request timed out (--llm-timeout sets how long to wait)"
        hopeless = isinstance(error, openai.APIConnectionError) or getattr(error, "status_code", 0) in (401, 403, 404)
        if hopeless and not self._answered:
            raise self._unreachable(error) from None
        return self._described(error)

    def _described(self, error: openai.OpenAIError) -> str:
        if isinstance(error, openai.APIStatusError):
            said = error.body.get("message", "") if isinstance(error.body, dict) else ""
            return f"HTTP {error.status_code} {self._redacted(str(said))[:200]}".strip()
        return self._redacted(first_line(error.__cause__ or error))

    def _unreachable(self, error: openai.OpenAIError) -> UnreachableError:
        hints = {401: "; is OPENAI_API_KEY right?", 404: "; check --llm, and that --llm-url ends like /v1"}
        hint = hints.get(getattr(error, "status_code", 0), "")
        return UnreachableError(f"the LLM server {self._server} cannot be used: {self._described(error)}{hint}")

    def _redacted(self, text: str) -> str:
        """Servers echo keys in their errors."""
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text


def _content(response: Any) -> tuple[str, bool]:
    """The text, and whether the token limit cut it. The client passes on whatever came with status 200."""
    try:
        choice = response.choices[0]
        content = choice.message.content or ""
    except AttributeError, TypeError, LookupError:
        said = f": {json.dumps(error)}" if (error := getattr(response, "error", None)) else ""
        raise ValueError(f"the server's reply is not a chat completion{said}") from None
    if isinstance(content, list):
        content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return without_thinking(str(content)), choice.finish_reason == "length"
