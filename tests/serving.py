"""A real `kgtax serve` on a free loopback port."""

import re
import subprocess
import threading

import requests
from support import SMALL, start

BUS = "The night bus is always late."
FLOOD = "The river flooded forty cellars."


class Server:
    def __init__(self, *arguments, env=None, encoder=SMALL):
        self.process = start("serve", *arguments, *encoder, "--port", 0, env=env, stdout=subprocess.DEVNULL)
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if found := re.search(r"Serving .* at (\S+)", line):
                self.url = found[1]
                threading.Thread(target=self.log.extend, args=[self.process.stderr], daemon=True).start()
                return
        raise AssertionError("".join(self.log))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        assert "Traceback" not in "".join(self.log), "".join(self.log)

    def request(self, method, path, accept=None, headers=None, **options):
        headers = (headers or {}) | ({"Accept": accept} if accept else {})
        return requests.request(method, self.url + path, headers=headers, timeout=60, **options)

    def get(self, path, accept=None, **parameters):
        return self.request("GET", path, accept, params=parameters)

    def post(self, path, accept=None, /, **body):
        return self.request("POST", path, accept, json=body)

    def store(self, id, text, **options):
        answer = self.post("/annotate", documents=[{"id": id, "text": text}], store=True, **options)
        assert answer.ok, answer.text
        return answer.json()["results"][0]

    def stored(self, id):
        return self.get("/annotations", document=id).json()["documents"]

    def select(self, query):
        answer = self.request("POST", "/sparql", data={"query": query})
        assert answer.ok, answer.text
        names = answer.json()["head"]["vars"]
        return [tuple(row.get(name, {}).get("value") for name in names) for row in answer.json()["results"]["bindings"]]


def problem(answer, status):
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json"), answer.text
    return answer.json()["detail"]
