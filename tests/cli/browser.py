"""Opens a page in headless Chromium."""
import html
import json
import os
import re

from harness import run

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
document.body.append(Object.assign(document.createElement('pre'), {id: 'answer',
  textContent: JSON.stringify({faults, answer: (() => { %s })()})}));
</script>"""
WATCH = """<script>const faults = [];
addEventListener('error', (event) => faults.push(event.message));
addEventListener('securitypolicyviolation', (event) => faults.push(event.blockedURI));
</script>"""


def chromium(folder, page, *options):
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --hide-scrollbars""".split()
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    return run(["chromium", *flags, f"--user-data-dir={folder}/profile", *options, page.as_uri()])


def ask(page, script):
    """What a script returns in the finished page, which must have drawn without a fault."""
    probed = page.with_suffix(".probed.html")
    probed.write_text(page.read_text().replace("<main>", WATCH + "<main>", 1) + PROBE % script)
    dom = chromium(page.parent, probed, "--window-size=1200,900", "--dump-dom").stdout
    reply = json.loads(html.unescape(re.findall(r'<pre id="answer">(.*?)</pre>', dom, re.S)[-1]))
    assert reply["faults"] == []
    return reply["answer"]
