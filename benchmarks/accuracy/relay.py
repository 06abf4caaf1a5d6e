#!/usr/bin/env python3
"""A loopback model server that saves each prompt, and replays its answer once there is one.

usage: relay.py FOLDER [--wait] -- COMMAND ...
Run it once to collect FOLDER/<id>.prompt, and again when each has an <id>.answer.
With --wait, a request waits for its answer, so that a command which builds between requests runs only once.
"""

import hashlib
import http.server
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        prompt = "\n\n".join(f"### {m['role']}\n{m['content']}" for m in messages)
        saved = folder / (hashlib.sha256(prompt.encode()).hexdigest()[:10] + ".prompt")
        saved.write_text(prompt)
        answer = saved.with_suffix(".answer")
        while sys.argv[2] == "--wait" and not answer.exists():
            time.sleep(1)
        message = {"role": "assistant", "content": answer.read_text() if answer.exists() else "no answer"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps(
                {"id": "1", "model": "m", "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
            ).encode()
        )

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
model = {
    "SOL_SENTRY_MODEL": "openai/m",
    "SOL_SENTRY_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
    "SOL_SENTRY_API_KEY": "relay-key",
}
sys.exit(
    subprocess.run(
        sys.argv[sys.argv.index("--") + 1 :], env=os.environ | model | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    ).returncode
)
